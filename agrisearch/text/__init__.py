"""Folding and segmentation. Nothing here depends on the ontology."""
