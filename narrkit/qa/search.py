"""Finds the parts of a long text that bear on a question.

The score is BM25's, with nearness in place of a word's count in a fixed chunk: a sentence gains from each word of the
question by how close that word's nearest use is. So no event is lost for lying across two chunks. The constants were
chosen on FairytaleQA's validation split.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from narrkit.core.records import Span
from narrkit.text.sentences import sentences
from narrkit.text.words import words

_REACH = 300
"""The characters over which a word's pull falls to 1/e."""
_SATURATION = 0.8
_OWN_SENTENCE = 0.3
_PAIR_WEIGHT = 0.25
_LONGEST_PIECE = 600
_BEFORE, _AFTER = 450, 550
_ASKING_WORDS = frozenset(
    words("what who whom whose why how when where which did do does didn couldn wasn s t will feel felt")
) | {"happen", "happened", "happens"}

Hit = tuple[Span, float]
"""A stretch of the text, and its match with the question from 0 to 1."""


class Index:
    def __init__(self, text: str) -> None:
        self._text = text
        self._places: dict[str, array[int]] = defaultdict(lambda: array("i"))
        bounds = []
        for place, (start, end) in enumerate(_pieces(text)):
            bounds.append((start, end))
            for stem in set(map(_stem, words(text[start:end]))):
                self._places[stem].append(place)
        self._starts, self._ends = np.array(bounds).reshape(-1, 2).T
        self._middles = (self._starts + self._ends) / 2

    def search(self, question: str) -> Iterator[Hit]:
        """Stretches around the sentences that match best, from the best down, each centred outside those before."""
        scores = self._scores(question)
        while len(scores) and scores[best := int(scores.argmax())] >= 0:
            first = min(int(self._middles.searchsorted(self._middles[best] - _BEFORE)), best)
            end = max(int(self._middles.searchsorted(self._middles[best] + _AFTER)), best + 1)
            yield Span.of(self._text, int(self._starts[first]), int(self._ends[end - 1])), float(scores[best])
            scores[first:end] = -1

    def _scores(self, question: str) -> np.ndarray:
        stems = [_stem(word) for word in words(question) if word not in _ASKING_WORDS]
        terms = [(1.0, self._uses(stem)) for stem in dict.fromkeys(stems)]
        # Two neighbours of the question in one sentence count as one more term.
        terms += [
            (_PAIR_WEIGHT, np.intersect1d(self._uses(one), self._uses(other), assume_unique=True))
            for one, other in dict.fromkeys(pairwise(stems))
        ]
        count = len(self._middles)
        scores, most = np.zeros(count), 0.0
        for weight, places in terms:
            rarity = weight * math.log(1 + (count - len(places) + 0.5) / (len(places) + 0.5))
            most += rarity * (1 + _OWN_SENTENCE)
            if len(places):
                nearness = np.exp(-self._distances(places) / _REACH)
                scores += rarity * nearness * (1 + _SATURATION) / (nearness + _SATURATION)
                scores[places] += rarity * _OWN_SENTENCE
        return scores / most if most else scores + 1  # "What happened?" fits anywhere

    def _uses(self, stem: str) -> np.ndarray:
        return np.asarray(self._places.get(stem, ()), dtype=np.intc)

    def _distances(self, places: np.ndarray) -> np.ndarray:
        """From each sentence to the nearest of those."""
        marks = np.concatenate([[-np.inf], self._middles[places], [np.inf]])
        following = marks.searchsorted(self._middles)
        return np.minimum(marks[following] - self._middles, self._middles - marks[following - 1])


@lru_cache(maxsize=2)  # questions on one text come together
def index_of(text: str) -> Index:
    return Index(text)


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """The sentences, with any that runs on, as a transcript does, cut at spaces."""
    for sentence in sentences(text):
        start = sentence.start
        while sentence.end - start > _LONGEST_PIECE:
            cut = text.rfind(" ", start, start + _LONGEST_PIECE) + 1 or start + _LONGEST_PIECE
            yield start, cut
            start = cut
        yield start, sentence.end


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    """Its dictionary form cut short, so that "Why did she go?" finds "she went"."""
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(word)
    return (lemmas.get("VERB") or lemmas.get("NOUN") or (word,))[0][:5]
