"""Parallel reading in single clauses: the two objectives that the shipped adapter was trained on."""
