"""Results as files to pass on: HTML, CSV, JSON and Python."""
