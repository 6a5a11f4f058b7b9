"""From whatever the user passed to data that can be fitted."""
