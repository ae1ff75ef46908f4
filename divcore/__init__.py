"""Two-sample tests with f-divergences and density ratios."""
