"""From a call's tables and options to a learned tree."""
