"""Groups that borrow from each other."""
