"""The keyword and vector indexes, and keeping them in step with the store."""
