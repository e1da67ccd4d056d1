"""Trees that a program printed as text."""
