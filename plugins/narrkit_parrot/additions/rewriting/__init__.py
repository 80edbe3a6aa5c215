"""Turns a question into a statement by rule, in place of a QA2D model."""
