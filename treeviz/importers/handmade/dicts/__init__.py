"""Trees as dicts, JSON and node objects."""
