"""Counts of events, each over its exposure."""
