"""Spark MLlib's saved folders."""
