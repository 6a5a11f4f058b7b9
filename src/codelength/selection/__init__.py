"""Who competes, and their lengths."""
