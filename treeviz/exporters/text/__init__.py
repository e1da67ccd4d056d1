"""A tree, a route or a score as text."""
