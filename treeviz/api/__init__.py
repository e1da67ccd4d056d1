"""The public functions, and the tree that users hold. Each imports what does its work when it is called."""
