"""Two tables as one pooled sample of rows, and those rows as points."""
