"""Trees that predict a number."""
