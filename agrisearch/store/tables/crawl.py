"""The frontier and the health of sites."""
