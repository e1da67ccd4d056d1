"""One growth loop, with ID3, C4.5 and CART as rules for it, and pruning."""
