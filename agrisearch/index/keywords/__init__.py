"""The inverted index: what goes into it, what can be asked of it, and its engines."""
