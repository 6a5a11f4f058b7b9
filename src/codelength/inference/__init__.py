"""One likelihood: its optimum, integrals, intervals, predictive and check."""
