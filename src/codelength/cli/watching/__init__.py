"""The parts of `codelength monitor`: its input, its output, its saved state and its loop."""
