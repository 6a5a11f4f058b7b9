"""A family whose level differs from row to row, or from group to group."""
