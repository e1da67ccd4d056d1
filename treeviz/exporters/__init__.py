"""One thin painter for each format, and the text forms."""
