"""Samples of values or of rows, checked, and with the identity of each row."""
