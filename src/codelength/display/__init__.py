"""Tables and plots, from plain arrays."""
