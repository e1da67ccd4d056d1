"""What the readers of every source share."""
