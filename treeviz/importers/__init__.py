"""Another tool's tree into a treeviz tree."""
