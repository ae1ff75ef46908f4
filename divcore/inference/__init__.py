"""Estimates, tests and verdicts."""
