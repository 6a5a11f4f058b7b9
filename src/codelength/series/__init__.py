"""What `segment` and `Monitor` share."""
