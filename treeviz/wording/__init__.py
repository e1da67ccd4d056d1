"""Every word and number that a reader sees, in each language."""
