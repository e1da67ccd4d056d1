"""Trees in DOT."""
