"""Finds the names in a text."""

from narrkit.text.sentences import sentences
from narrkit.text.words import WORD, content_words

_OPENS_A_QUOTATION = ('"', "“", "‘", "'", ":")


def names(text: str) -> list[str]:
    """The words that are probably names: capitalized inside a sentence, or at its start and in no dictionary."""
    found = []
    for sentence in sentences(text):
        for word in WORD.finditer(sentence.text):
            before = sentence.text[: word.start()].rstrip()
            if _is_name(word[0], comes_first=not before or before.endswith(_OPENS_A_QUOTATION)):
                found.append(word[0])
    return list(dict.fromkeys(found))


def _is_name(word: str, comes_first: bool) -> bool:
    from lemminflect import getAllLemmas

    if not word.istitle() or len(word) == 1 or not content_words(word):
        return False
    return not (comes_first and getAllLemmas(word.lower()))
