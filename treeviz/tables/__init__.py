"""Files, data frames and arrays into typed columns."""
