"""Times to an event, of which some are censored."""
