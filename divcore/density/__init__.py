"""Bandwidths and kernel density estimates for whole batches of splits."""
