"""Section 3.2: a span is masked only if the other telling could answer it."""

from collections import Counter

from narrkit import rouge_tokens, words


class Telling:
    """The evidence, ready to be checked against."""

    def __init__(self, text: str) -> None:
        self._words = f" {' '.join(words(text))} "
        self._stems = Counter(rouge_tokens(text))

    def contains(self, text: str) -> bool:
        """Whether it has these very words in a row, as a named entity must be there."""
        return f" {' '.join(words(text))} " in self._words

    def precision(self, text: str) -> float:
        """The ROUGE-1 precision of a sentence or span against it."""
        stems = Counter(rouge_tokens(text))
        return (stems & self._stems).total() / max(stems.total(), 1)
