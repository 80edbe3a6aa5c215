"""Keeps a user's text from acting on the terminal that shows it."""

import re

# Whole colour and cursor sequences, then any other control character but the tab and the line break.
_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text without escape sequences and control characters."""
    return _CONTROLS.sub("", text)
