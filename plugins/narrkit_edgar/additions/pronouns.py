"""Puts a name in place of "he" or "she", where only one character can be meant.

A pronoun that stays is only vague. A wrong name changes the event: "He had left Marta" is not about Marta's leaving.
"""

import re
from collections.abc import Sequence

from narrkit import Span, names, sentences, words

_SUBJECT_PRONOUN = re.compile(r"(he|she)\b", re.IGNORECASE)
_NAMES_NOBODY = re.compile(r"(he|she|they|it|his|her|their|this|that|of)\b", re.IGNORECASE)
# "Him" is missing because it is seldom the character that a story is about.
_OWN_PRONOUNS = {"he": {"he", "his", "himself"}, "she": {"she", "her", "herself"}}
_OTHERS_PRONOUNS = {"he": {"she", "her", "herself"}, "she": {"he", "him", "his", "himself"}}
_NOT_HE_OR_SHE = {"i", "we", "you", "they", "it", "and", "someone"}


def names_nobody(event: str) -> bool:
    """Whether the event opens on a pronoun, which at the start of a story would refer to nobody."""
    return bool(_NAMES_NOBODY.match(event))


def with_subject_named(event: str, character: str, question: str, story: str) -> str:
    """The event, with the character in place of an opening "he" or "she" that can mean nobody else."""
    opening = _SUBJECT_PRONOUN.match(event)
    if not opening or not _is_subject_of(question, character):
        return event
    pronoun, rest = opening[0].lower(), event[opening.end() :]
    character_words = set(words(character)) - {"the", "a", "an", "of", "s"}
    if character_words & _NOT_HE_OR_SHE or character_words & set(words(rest)):
        return event
    words_around = set(words(f"{story} {rest}"))
    if words_around & _OTHERS_PRONOUNS[pronoun] or not set(words(story)) & _OWN_PRONOUNS[pronoun]:
        return event
    return character + rest


def referent(pronoun: str, evidence: Sequence[Span], passage: str) -> str | None:
    """The last name before a pronoun or, since the story grows backward, the first one after it."""
    start = _place_of(pronoun, evidence, passage)
    before, after = passage[:start], passage[start:]
    others = _others_in_sentence(pronoun, start, passage)
    for name in [*reversed(names(before)), *names(after)]:
        if name not in others:
            return name
    return None


def _others_in_sentence(pronoun: str, start: int, passage: str) -> list[str]:
    """The names that the pronoun's own sentence sets against it, as in "He left Marta" and "Marta left him"."""
    for sentence in sentences(passage):
        if sentence.start <= start < sentence.end:
            names_before = names(passage[sentence.start : start])
            others = [name for name in names(sentence.text) if name not in names_before]
            if pronoun.lower() in ("him", "her"):
                others += names_before[-1:]
            return others
    return []


def _place_of(pronoun: str, evidence: Sequence[Span], passage: str) -> int:
    """Where the pronoun stands. A reader's evidence may be the word itself, or its whole sentence."""
    earliest = evidence[0].start if evidence else 0
    found = re.compile(rf"\b{pronoun}\b", re.IGNORECASE).search(passage, earliest)
    return found.start() if found else earliest


def _is_subject_of(question: str, character: str) -> bool:
    """Whether it asks what the character did, and not what the character's father or anyone else did."""
    return bool(re.match(rf"\w+ \S+ {re.escape(character)} (?!and )", question, re.IGNORECASE))
