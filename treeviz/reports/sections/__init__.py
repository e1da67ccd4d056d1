"""What each report says, as blocks of a document."""
