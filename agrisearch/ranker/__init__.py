"""From a query to ranked, explained results."""
