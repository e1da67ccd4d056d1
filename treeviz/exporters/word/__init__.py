"""Word files: the styles and pictures that figures and reports share."""
