"""How good the ranking is: judgments, measures, comparisons and tuning."""
