"""Preparing examples, and training on them."""
