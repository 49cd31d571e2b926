"""Load, check and match the ontology, and pick seeds from it."""
