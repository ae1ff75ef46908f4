"""Ways to estimate the density ratio r = p / q."""
