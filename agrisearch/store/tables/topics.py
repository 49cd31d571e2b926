"""Labels and trained topic models."""
