"""Each option, declared once: its type, choices, help and the outputs that it applies to."""
