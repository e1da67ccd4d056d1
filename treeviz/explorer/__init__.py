"""The explorer: one offline page for panning, searching and opening a tree."""
