"""Shuffles of the sample labels, and the p-values that they give."""
