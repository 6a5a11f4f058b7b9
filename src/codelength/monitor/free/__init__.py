"""The monitor with no family: a forecaster, ranks, and what the stream has done before."""
