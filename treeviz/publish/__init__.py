"""The gallery builder and the Sphinx directive."""
