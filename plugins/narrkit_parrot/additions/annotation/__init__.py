"""Finds the spans to mask with spaCy alone, in place of AllenNLP."""
