"""Prepares examples from a corpus, and trains a model on them."""
