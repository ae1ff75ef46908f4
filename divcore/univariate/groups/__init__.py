"""Several groups: one overall test, then their pairs."""
