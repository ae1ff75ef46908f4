"""The functions f, and the ways from a density ratio to an estimate with its interval."""
