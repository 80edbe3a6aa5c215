"""Section 3.2's filters: a sentence or a span is masked only if the other telling could answer it."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from narrkit import rouge_tokens, words

Share = Annotated[float, Field(ge=0, le=1)]


class Telling:
    """A text that sentences and spans are checked against."""

    def __init__(self, text: str) -> None:
        self._words = _spaced_words(text)
        self._stems = Counter(rouge_tokens(text))

    def contains(self, text: str) -> bool:
        """Whether it has these very words in a row, which is the test for a named entity."""
        return _spaced_words(text) in self._words

    def precision(self, text: str) -> float:
        """The ROUGE-1 precision of a sentence or span against it."""
        stems = Counter(rouge_tokens(text))
        shared = stems & self._stems
        return shared.total() / max(stems.total(), 1)


def _spaced_words(text: str) -> str:
    """The words with a space on both sides of each, so that only whole words match."""
    return f" {' '.join(words(text))} "
