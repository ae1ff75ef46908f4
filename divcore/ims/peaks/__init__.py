"""Peaks in two dimensions: retention time and drift time."""
