"""Finds a book's parts, chapters and sections, and where to stop reading."""
