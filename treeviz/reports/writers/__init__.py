"""A document as text, Markdown, LaTeX, HTML or PDF."""
