"""Simulated distributions, and studies of power and of estimation error on them."""
