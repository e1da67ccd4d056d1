"""The immutable multiway tree, its statistics, routing rows through it, and model.json."""
