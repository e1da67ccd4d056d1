"""Numbers that are summed up by their medians."""
