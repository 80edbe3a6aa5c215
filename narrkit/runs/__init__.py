"""Runs: making them, storing them, and comparing them."""
