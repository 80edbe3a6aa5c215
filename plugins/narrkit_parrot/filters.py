"""Section 3.2: a span is masked only if the other telling could answer it."""

from collections import Counter
from functools import cache, lru_cache
from typing import Any

from narrkit import words


class Telling:
    """The evidence, ready to be checked against."""

    def __init__(self, text: str) -> None:
        self._words = f" {' '.join(words(text))} "
        self._stems = _stems(text)

    def contains(self, text: str) -> bool:
        """Whether it has these very words in a row, as a named entity must be there."""
        return f" {' '.join(words(text))} " in self._words

    def precision(self, text: str) -> float:
        """The ROUGE-1 precision of a sentence or span against it."""
        stems = _stems(text)
        return (stems & self._stems).total() / max(stems.total(), 1)


def _stems(text: str) -> Counter[str]:
    return Counter(stem for word in words(text) for stem in _rouge_tokens(word))


@lru_cache(maxsize=50_000)  # stemming every word anew would take longer than parsing
def _rouge_tokens(word: str) -> list[str]:
    return _tokenizer().tokenize(word)


@cache
def _tokenizer() -> Any:
    from rouge_score.tokenizers import DefaultTokenizer

    return DefaultTokenizer(use_stemmer=True)
