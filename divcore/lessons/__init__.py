"""What the Learn page computes: a module for each lesson, whose result prints as sentences."""
