"""Values in order, apart from any search: their times, event logs and segment costs."""
