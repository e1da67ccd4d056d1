"""Trees that predict a class."""
