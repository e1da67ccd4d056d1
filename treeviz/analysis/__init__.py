"""Candidates, paths, rules, scores and comparisons, as plain data."""
