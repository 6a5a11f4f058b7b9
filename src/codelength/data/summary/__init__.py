"""What a summary holds, and how that is merged and saved."""
