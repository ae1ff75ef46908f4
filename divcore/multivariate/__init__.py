"""Two samples of many columns: one test, and which columns and rows differ."""
