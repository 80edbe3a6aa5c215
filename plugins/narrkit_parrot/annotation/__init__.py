"""Ways to find the spans that may be masked."""
