"""PMML files."""
