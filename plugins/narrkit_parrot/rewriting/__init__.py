"""Ways to turn a question into a masked statement."""
