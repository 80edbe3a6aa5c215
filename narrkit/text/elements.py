"""FairytaleQA's seven narrative elements (Xu et al., 2022), and which of them a question asks about."""

import re

ELEMENTS = {
    "character": "who a character is, or who did something",
    "setting": "where or when something happened",
    "action": "what a character did",
    "feeling": "how a character felt",
    "causal relationship": "why something happened",
    "outcome": "what happened because of an event",
    "prediction": "what will happen next",
}
"""Each element, and what its questions ask."""

# The first that matches decides.
_WORDINGS = {
    "prediction": r"\b(?-i:will)\b|^will\b",
    "causal relationship": r"\bwhy\b|^what (?:made|caused)\b",
    "feeling": r"\bfe(?:el|els|elings?|lt)\b",
    "outcome": r"\bhappen",
    "character": r"^(?:\w+ )?who(?:m|se)?\b|\b(?:kind|type|sort) of (?:person|man|woman)|\blook(?:ed)? like\b|\bname\b",
    "setting": r"^(?:where|when (?:did|do|does|was|were|is))\b",
}


def element_of(question: str) -> str:
    """The element that a question's wording points to."""
    for element, wording in _WORDINGS.items():
        if re.search(wording, question.strip(), re.IGNORECASE):
            return element
    return "action"
