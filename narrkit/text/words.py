"""narrkit's one tokenizer, stop list and stemmer."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from narrkit.text.lexicon import lemma

WORD = re.compile(r"\w+")

# Unicode's line-breaking classes of Chinese, Japanese, Thai and the like.
_UNSPACED_CHARACTER = r"(?=\p{L})[\p{Line_Break=ID}\p{Line_Break=CJ}\p{Line_Break=SA}]\p{M}*"
_WITHOUT_INVISIBLES = str.maketrans("", "", "\u00ad\u200c\u200d\u2060")  # soft hyphen and joiners

STOP_WORDS = frozenset(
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
    """The stems of the text's words, without stop words. "She went" and "he goes" both give `{"go"}`."""
    return {stem(word) for word in words(text) if word not in STOP_WORDS}


def agreement(one: str, other: str) -> float:
    """From 0 for texts with no content word in common to 1 for the same words: the F1 of their content words."""
    if words(one) == words(other):
        return 1.0
    ours, theirs = content_words(one), content_words(other)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case word's lemma: "went" is "go", and "princess" is not "prince"."""
    return _snowball().stemWord(lemma(word))


@cache
def _snowball() -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer("english")


def rouge_tokens(text: str, stemmed: bool = True) -> list[str]:
    """The tokens that ROUGE counts: runs of letters and digits of any script, in lower case, as Porter stems.

    On ASCII text they are those of the rouge-score package.
    """
    import regex

    tokens = regex.findall(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*", segmented(folded(text)))
    return list(map(_porter_stem, tokens)) if stemmed else tokens


def folded(text: str) -> str:
    """The text without differences of case or of Unicode form."""
    import regex

    visible = text.translate(_WITHOUT_INVISIBLES)
    # Symbols are left alone, since NFKC would turn 10² into 102.
    return regex.sub(r"[^\p{No}\p{So}]+", lambda run: unicodedata.normalize("NFKC", run[0]), visible).casefold()


def segmented(text: str) -> str:
    """The text in NFC, with spaces around each character of a script that has none between words, such as Chinese."""
    import regex

    return regex.sub(_UNSPACED_CHARACTER, r" \g<0> ", unicodedata.normalize("NFC", text))


@lru_cache(maxsize=50_000)
def _porter_stem(word: str) -> str:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem(word) if len(word) > 3 else word
