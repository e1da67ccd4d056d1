"""From a source and its options to the trees to draw, and on to files and Axes."""
