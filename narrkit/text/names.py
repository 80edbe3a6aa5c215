"""Finds the names in a text."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from narrkit.text.lexicon import is_english_word
from narrkit.text.words import STOP_WORDS, words

_CAPITALIZED = re.compile(r"\b(?:O['’])?[^\W\d_a-z][^\W\d_]+")
_IN_MID_SENTENCE = re.compile(r"(?<=[^\W\d_]\s)|(?<=[,;]\s)|(?<=\b(?:Mr|Ms|Dr)\.\s)|(?<=\bMrs\.\s)")
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+")
_WORD_WITH_TITLE = re.compile(r"(?:\b(?:Mrs?|Dr)\b\.? ?)?\b(?P<word>\w+)")
_TITLES = frozenset(words("mr mrs ms miss dr sir lady lord"))

_FIRST_NAMES_THAT_ARE_WORDS = frozenset(
    words(
        "amber bill billy bob bobby carol chuck cliff daisy dan dick drew earl eve faith frank gene grace grant harry "
        "hazel heather holly iris ivy jack jade jay jenny jimmy joe john joy ken lily mark martin matt max mike molly "
        "nick olive pat pearl peg penny peter poppy ray rob robin rose ruby sally sandy sue tom victor violet will"
    )
)
_OBJECT_OF_A_VERB = re.compile(r" (?:a|an|the|this|that|I|me|my|you|your|he|him|his|she|her|it|we|us|they|them)\b")
"""What follows "Mark" in "Mark my words", and "Will" in "Will you come?"."""

_MIN_MENTIONS = 3
_NOBODY = "someone"


class _Mention(NamedTuple):
    name: str
    is_in_mid_sentence: bool


def names(text: str) -> list[str]:
    """The words of a text that are probably names, each once and in order.

    A name is capitalized in mid-sentence. At the start of a sentence, it is a common first name or in no dictionary.
    """
    return list(dict.fromkeys(mention.name for mention in _mentions(text)))


def _mentions(text: str) -> Iterator[_Mention]:
    for match in _CAPITALIZED.finditer(text):
        name, word = match[0], match[0].casefold()
        if not name[0].isupper() or name.isupper() or word in _TITLES:
            continue
        is_in_mid_sentence = bool(_IN_MID_SENTENCE.match(text, match.start()))
        if word in _FIRST_NAMES_THAT_ARE_WORDS:
            is_a_name = is_in_mid_sentence or not _OBJECT_OF_A_VERB.match(text, match.end())
        elif is_in_mid_sentence:
            is_a_name = word not in STOP_WORDS
        else:
            is_a_name = not is_english_word(word)
        if is_a_name:
            yield _Mention(name, is_in_mid_sentence)


class Cast:
    """The recurring names of a long story, in lower case, with the number of mentions of each."""

    def __init__(self, story: str) -> None:
        mentions = list(_mentions(story))
        capitalized = Counter(words(mention.name)[-1] for mention in mentions if mention.is_in_mid_sentence)
        lower_case = Counter(_LOWER_CASE_WORD.findall(story))
        self.mentions: dict[str, int] = {}
        for word, count in capitalized.items():
            if count >= _MIN_MENTIONS and count > 2 * lower_case[word]:
                self.mentions[word] = count

    def names_in(self, text: str) -> set[str]:
        return self.mentions.keys() & words(text)

    def without_names(self, question: str) -> str:
        """The question with "someone" for each of the story's names."""

        def anonymous(match: re.Match[str]) -> str:
            return _NOBODY if match["word"].casefold() in self.mentions else match[0]

        return re.sub(rf"{_NOBODY}(?: {_NOBODY})+", _NOBODY, _WORD_WITH_TITLE.sub(anonymous, question))


@lru_cache(maxsize=2)  # the questions on one story come together
def cast_of(story: str) -> Cast:
    return Cast(story)


def is_name(text: str) -> bool:
    """Whether a text is a few capitalized words and nothing else."""
    parts = text.split()
    return 0 < len(parts) <= 4 and all(part[0].isupper() for part in parts)


def have_other_titles(one: str, other: str) -> bool:
    ours, theirs = _TITLES.intersection(words(one)), _TITLES.intersection(words(other))
    return bool(ours and theirs) and ours.isdisjoint(theirs)
