"""One question's way through a story."""
