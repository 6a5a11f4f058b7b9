"""Inference by shortest code (MDL and MML) in exponential families."""
