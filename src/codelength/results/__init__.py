"""What results share: the mapping by group, notes on the data, and reports."""
