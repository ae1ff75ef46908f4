"""The Learn page: each lesson's words and controls, and the layout that they share."""
