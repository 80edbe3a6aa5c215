"""Filters out the questions that a quiz cannot use, by their words alone."""

import re
from collections.abc import Iterable

from narrkit.core.records import WrittenQuestion
from narrkit.qa.abstention import is_refusal
from narrkit.text.names import names
from narrkit.text.words import agreement, content_words, words

_MIN_WORDS = 3
_MAX_AGREEMENT = 0.6
_POINTS_AT_THE_PASSAGE = re.compile(
    r"\b(?:the|this) (?:passage|text|excerpt|paragraph|article|author|following)\b"
    r"|\b(?:him|them|I|me|my|you|your|we|us|our)\b",
    re.IGNORECASE,
)
_NEEDS_AN_ANTECEDENT = re.compile(r"\b(?:he|she|it|they|his|her|its|their)\b", re.IGNORECASE)
_NOUN_PHRASE = re.compile(r"\b(?:the|an?|who) \w", re.IGNORECASE)
_OPTION_LABEL = re.compile(r"\(?(?:[a-z]|[ivx]+)[).]+", re.IGNORECASE)
"""Flan-T5 sometimes answers as if it had been given options."""


def is_usable(question: WrittenQuestion) -> bool:
    """Whether it is a whole question that names its people and keeps its answer to itself."""
    is_whole = question.text.endswith("?") and len(words(question.text)) >= _MIN_WORDS
    has_an_answer = not is_refusal(question.answer) and not _OPTION_LABEL.fullmatch(question.answer)
    return is_whole and has_an_answer and _stands_alone(question.text) and not _gives_away(question)


def repeats(question: WrittenQuestion, others: Iterable[WrittenQuestion]) -> bool:
    """Whether another asks the same, or tells the same fact from its other side."""
    for other in others:
        with_answers = agreement(f"{question.text} {question.answer}", f"{other.text} {other.answer}")
        if with_answers > _MAX_AGREEMENT or words(question.text) == words(other.text):
            return True
    return False


def _stands_alone(question: str) -> bool:
    """A pronoun must follow a name or a noun, as in "Why did the king sell his horse?"."""
    if _POINTS_AT_THE_PASSAGE.search(question):
        return False
    pronoun = _NEEDS_AN_ANTECEDENT.search(question)
    before = question[: pronoun.start()] if pronoun else ""
    return not pronoun or bool(names(before) or _NOUN_PHRASE.search(before))


def _gives_away(question: WrittenQuestion) -> bool:
    """Whether the answer adds no content word to the question's, as "he" and "the mill" may not."""
    return content_words(question.answer) <= content_words(question.text)
