"""Empirical, groups, rounding, event logs and summaries."""
