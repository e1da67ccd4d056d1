"""A table as a given tree understands it."""
