"""What a tree predicts. Each kind of outcome has a folder, with its `Outcome` and its `Target`."""
