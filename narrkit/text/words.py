"""Splits a text into words, and words into stems."""

import re
from functools import cache, lru_cache
from typing import Any

WORD = re.compile(r"\w+")

_STEM_LETTERS = 5
# Only words of grammar. scikit-learn's list, which `content_words` uses, also has "bill", "mill" and "fire".
_FUNCTION_WORDS = frozenset(
    WORD.findall(
        "a an the this that these those there of to in on at by for with from up out into about and or as but because "
        "so not no very is are was were be been being has have had having did do does will would can could "
        "i me my you your he him his she her it its we our they them their who which what when where why how "
        "mr mrs miss dr s t"
    )
)


def words(text: str) -> list[str]:
    """The text's words in lower case."""
    return WORD.findall(text.casefold())


def content_words(text: str) -> set[str]:
    """The words that carry meaning, cut short so that "returned" matches "returns"."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {word[:_STEM_LETTERS] for word in words(text) if word not in ENGLISH_STOP_WORDS}


def key_stems(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return {stem(word) for word in words(text) if word not in _FUNCTION_WORDS}


@lru_cache(maxsize=200_000)
def stem(word: str, letters: int | None = None) -> str:
    """What a search matches a lower-case word by: "went" is "go", and "princess" is not "prince".

    It is the Snowball stem of the word's dictionary form or, with `letters`, that form's first letters.
    """
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(word)
    dictionary_form = (lemmas.get("VERB") or lemmas.get("NOUN") or (word,))[0]
    return dictionary_form[:letters] if letters else _snowball().stem(dictionary_form)


@cache
def _snowball() -> Any:
    from nltk.stem.snowball import EnglishStemmer

    return EnglishStemmer()


def rouge_tokens(text: str) -> list[str]:
    """The stemmed tokens that ROUGE counts."""
    tokens = []
    for word in text.split():
        tokens += _rouge_stems(word)
    return tokens


@lru_cache(maxsize=50_000)  # stemming each word anew takes longer than parsing it
def _rouge_stems(word: str) -> list[str]:
    return _rouge_tokenizer().tokenize(word)


@cache
def _rouge_tokenizer() -> Any:
    from rouge_score.tokenizers import DefaultTokenizer

    return DefaultTokenizer(use_stemmer=True)
