"""Sentences and words, with no model behind them."""

import hashlib
import re
from functools import cache, lru_cache
from typing import Any

from narrkit.records import Span

# A stop ends a sentence only before a capital, so that `"Run!" she cried.` stays whole. Single line breaks
# are wrapping, and a blank line always ends one.
_BOUNDARY = re.compile(r"""(?<![.!?…])[.!?…]+["'”’)\]]*(?=\s+["'“‘(\[]*(\w))|\n[^\S\n]*\n""")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|St|Mt|Prof|Capt|Col|Gen|Lt|Sgt|Rev|Jr|Sr|vs|[A-HJ-Z])\.$")
_WORD = re.compile(r"\w+")
_STEM_LETTERS = 5


def sentences(text: str) -> list[Span]:
    """The sentences of an English text, in order. Together they hold every character but the space between them."""
    ends = [match.end() for match in _BOUNDARY.finditer(text) if _ends_sentence(text, match)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if stripped := piece.strip():
            start += len(piece) - len(piece.lstrip())
            spans.append(Span(start, start + len(stripped), stripped))
    return spans


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    following = match[1]
    if following is None:
        return True
    return not following.islower() and not _ABBREVIATION.search(text, max(match.end() - 6, 0), match.end())


def words(text: str) -> list[str]:
    """The text's words in lower case."""
    return _WORD.findall(text.casefold())


def content_words(text: str) -> set[str]:
    """The words that carry meaning, cut short so that "returned" matches "returns"."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {word[:_STEM_LETTERS] for word in words(text) if word not in ENGLISH_STOP_WORDS}


def rouge_tokens(text: str) -> list[str]:
    """The stemmed tokens that ROUGE counts."""
    return [stem for word in text.split() for stem in _stemmed(word)]


@lru_cache(maxsize=50_000)  # stemming each word anew takes longer than parsing it
def _stemmed(word: str) -> list[str]:
    return _rouge_tokenizer().tokenize(word)


@cache
def _rouge_tokenizer() -> Any:
    from rouge_score.tokenizers import DefaultTokenizer

    return DefaultTokenizer(use_stemmer=True)


def names(text: str) -> list[str]:
    """The words that are probably names: in capitals inside a sentence, or at its start and in no dictionary."""
    from lemminflect import getAllLemmas

    found = []
    for span in sentences(text):
        for match in _WORD.finditer(span.text):
            word, before = match[0], span.text[: match.start()].rstrip()
            opens = not before or before.endswith(('"', "“", "‘", "'", ":"))
            if word.istitle() and len(word) > 1 and content_words(word) and not (opens and getAllLemmas(word.lower())):
                found.append(word)
    return list(dict.fromkeys(found))


def digest(text: str) -> str:
    """A short, stable name for a text."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def is_whole_sentence(text: str) -> bool:
    """Whether a text has words and ends as a sentence does."""
    return len(words(text)) > 1 and text.rstrip("\"'”’)").endswith((".", "!", "?"))
