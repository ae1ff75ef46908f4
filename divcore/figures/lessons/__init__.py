"""The Learn page's charts: a module for each lesson, in type that reads across a room."""
