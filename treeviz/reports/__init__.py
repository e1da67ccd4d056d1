"""Explanations, descriptions, comparisons, scores and charts, to print or save."""
