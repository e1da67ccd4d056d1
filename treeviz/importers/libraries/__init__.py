"""Other libraries' models, in a folder or a file for each library."""
