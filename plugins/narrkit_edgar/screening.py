"""Turns away the answers that could not be a new event. The paper has no such stage."""

from collections.abc import Sequence

from narrkit import content_words, is_whole_sentence

_MOST_SHARED = 0.6


def is_new_event(text: str, story: Sequence[str]) -> bool:
    """Whether the text is a whole sentence that restates none of the story's."""
    return is_whole_sentence(text) and not any(_restates(text, sentence) for sentence in story)


def _restates(text: str, sentence: str) -> bool:
    new, old = content_words(text), content_words(sentence)
    return len(new & old) >= _MOST_SHARED * len(new) or len(new & old) >= max(_MOST_SHARED * len(old), 3)
