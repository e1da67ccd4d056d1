"""The explorer: one offline page for reading a tree, listing its groups and trying a case."""
