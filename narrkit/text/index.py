"""Scores the sentences of a text against a question, by BM25.

Proximity takes the place of term frequency: a sentence gains from each word of the question by how close that word's
nearest use is. So an event that lies across two passages is still found. The constants were chosen on FairytaleQA's
validation split.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from narrkit.core.records import Passage, Span
from narrkit.text.sentences import sentences
from narrkit.text.words import content_words, stem, words

_MIN_RELEVANCE = 0.3
_REACH = 300
"""The characters over which a word's effect falls to 1/e."""
_SATURATION = 0.8
_OWN_SENTENCE_BONUS = 0.3
_PAIR_WEIGHT = 0.25
_MAX_SENTENCE_LENGTH = 600
_CHARACTERS_BEFORE = 450
_CHARACTERS_AFTER = 550
_QUESTION_WORDS = frozenset(
    words("what who whom whose why how when where which did do does didn couldn wasn s t will feel felt")
) | {"happen", "happened", "happens"}
_GENERAL_WORDS = "story book novel tale happen summarize summarise end ending finish conclude begin beginning start"


class _Term(NamedTuple):
    """A word of the question, or a pair of its words, and the numbers of the sentences that have it."""

    weight: float
    sentences: np.ndarray


class Index:
    """An inverted index from stems to the sentences of a text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._sentences_with: dict[str, array[int]] = defaultdict(lambda: array("i"))
        bounds = []
        for number, sentence in enumerate(short_sentences(text)):
            bounds.append((sentence.start, sentence.end))
            for word_stem in {stem(word) for word in words(sentence.text)}:
                self._sentences_with[word_stem].append(number)
        self.starts, self.ends = np.array(bounds, dtype=int).reshape(-1, 2).T
        self._middles = (self.starts + self.ends) / 2

    def search(self, question: str) -> Iterator[Passage]:
        """The passages around the most relevant sentences, best first, each centred outside those before it."""
        relevances = self.relevances(question)
        while len(relevances) and relevances.max() >= 0:
            best = int(relevances.argmax())
            middle = self._middles[best]
            first = min(int(self._middles.searchsorted(middle - _CHARACTERS_BEFORE)), best)
            end = max(int(self._middles.searchsorted(middle + _CHARACTERS_AFTER)), best + 1)
            span = Span.of(self._text, int(self.starts[first]), int(self.ends[end - 1]))
            yield Passage(span, min(float(relevances[best]), 1.0))
            relevances[first:end] = -1

    def best_relevance(self, question: str) -> float:
        return float(self.relevances(question).max(initial=0.0))

    def covers(self, question: str) -> bool:
        """Whether some part of the text has enough of the question's words to hold an answer."""
        return is_general(question) or self.best_relevance(question) >= _MIN_RELEVANCE

    def relevances(self, question: str) -> np.ndarray:
        """Each sentence's score, as a share of what a sentence with all the question's words would get."""
        scores = np.zeros(len(self._middles))
        full_score = 0.0
        for term in self._terms(question):
            uses = len(term.sentences)
            idf = term.weight * self._idf(uses)
            full_score += idf * (1 + _OWN_SENTENCE_BONUS)
            if uses:
                nearness = np.exp(-self._distances_to(term.sentences) / _REACH)
                scores += idf * nearness * (1 + _SATURATION) / (nearness + _SATURATION)
                scores[term.sentences] += idf * _OWN_SENTENCE_BONUS
        if not full_score:  # "What happened?" fits anywhere
            return scores + 1
        return scores / full_score

    def _terms(self, question: str) -> list[_Term]:
        stems = [stem(word) for word in words(question) if word not in _QUESTION_WORDS]
        terms = [_Term(1.0, self._uses(word_stem)) for word_stem in dict.fromkeys(stems)]
        # Two neighbouring words of the question in one sentence count as one more term.
        for first, second in dict.fromkeys(pairwise(stems)):
            together = np.intersect1d(self._uses(first), self._uses(second), assume_unique=True)
            terms.append(_Term(_PAIR_WEIGHT, together))
        return terms

    def _idf(self, uses: int) -> float:
        return math.log(1 + (len(self._middles) - uses + 0.5) / (uses + 0.5))

    def _uses(self, word_stem: str) -> np.ndarray:
        return np.asarray(self._sentences_with.get(word_stem, ()), dtype=np.intc)

    def _distances_to(self, numbers: np.ndarray) -> np.ndarray:
        """The characters from each sentence to the nearest of those sentences."""
        marks = np.concatenate([[-np.inf], self._middles[numbers], [np.inf]])
        following = marks.searchsorted(self._middles)
        return np.minimum(marks[following] - self._middles, self._middles - marks[following - 1])


def is_general(question: str) -> bool:
    """Whether a question could be asked of any story, as "How does the book end?" can."""
    return content_words(question) <= content_words(_GENERAL_WORDS)


@lru_cache(maxsize=2)  # the questions on one text come together
def index_of(text: str) -> Index:
    return Index(text)


def short_sentences(text: str) -> Iterator[Span]:
    """The sentences, with any that runs on, as in a transcript, cut at spaces."""
    for sentence in sentences(text):
        start = sentence.start
        while sentence.end - start > _MAX_SENTENCE_LENGTH:
            limit = start + _MAX_SENTENCE_LENGTH
            cut = text.rfind(" ", start, limit) + 1 or limit
            yield Span.of(text, start, cut)
            start = cut
        yield Span.of(text, start, sentence.end)
