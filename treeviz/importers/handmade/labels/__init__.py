"""From the text on nodes and branches to a tree, for every hand-made form."""
