"""Explanations, descriptions and comparisons: one document model, and a thin writer for each format."""
