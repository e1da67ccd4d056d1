"""Figures about a tree, in its style: gains, thresholds, confusion, importances, pruning, and two trees together."""
