"""Two samples of one variable: estimates, tests and verdicts."""
