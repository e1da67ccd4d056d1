"""Trees that people write themselves, and trees printed as text."""
