"""The public functions, and the tree that users hold."""
