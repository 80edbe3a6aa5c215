"""Finds the components and presets that plugins offer."""
