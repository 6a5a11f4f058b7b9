"""A code for any distribution, and its predictive."""
