"""Parallel reading in single clauses: the recipe of the shipped adapter, which goes beyond the paper."""
