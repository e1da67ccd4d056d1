"""The one constant that every 95% interval needs."""

# The normal distribution's 97.5th percentile.
Z = 1.959963984540054
