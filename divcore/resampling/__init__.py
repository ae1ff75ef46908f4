"""Designs, their splits, the statistics on those, and the p-values that they give."""
