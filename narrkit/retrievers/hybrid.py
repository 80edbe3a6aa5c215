"""Chooses passages by BM25 and embeddings together. The weights were chosen on LiteraryQA's validation split."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import PositiveInt

from narrkit.core.interfaces import Retriever
from narrkit.core.progress import log
from narrkit.core.records import Passage, Question, Span
from narrkit.models.model import Model
from narrkit.retrievers.bm25 import LexicalRetriever
from narrkit.retrievers.embeddings import passage_vectors
from narrkit.text.index import index_of, short_sentences
from narrkit.text.names import cast_of

PASSAGE_LENGTH = 1000
_MIN_PASSAGE_LENGTH = 200
_MAX_OVERLAP_LENGTH = 250

_BM25_WEIGHT = 0.35
_EMBEDDING_WEIGHT = 0.35
_NAMELESS_EMBEDDING_WEIGHT = 0.55
"""A name in the question draws its vector to every passage on that person, whatever was asked about them."""
_INTRODUCTIONS_WEIGHT = 0.3
_NAMES_WEIGHT = 0.4
_OPENING_WEIGHT = 0.5
_CLOSE_WEIGHT = 0.8
_EDGE_PASSAGES = 15
"""Over this many passages, the weight of being near the start or the end falls to 1/e."""
_RELEVANCE_SCALE = 0.3


@dataclass(frozen=True)
class _IndexedStory:
    text: str
    spans: list[Span]
    vectors: np.ndarray
    priors: np.ndarray


@dataclass
class HybridRetriever(Retriever):
    """Finds passages by BM25 and embeddings, with a prior for those that introduce characters."""

    model: Model = Model.default("sentence-transformers/all-MiniLM-L6-v2", precision="int8")
    """Embeds the passages and the question."""
    longest_story: PositiveInt = 4_000_000
    """The longest story to embed, in characters. A longer one would take many minutes, so BM25 alone searches it."""

    _indexed: _IndexedStory | None = field(default=None, init=False, repr=False, compare=False)

    def check(self) -> None:
        self.model.require({"embedding"})

    def retrieve(self, questions: Sequence[Question], count: int) -> list[list[Passage]]:
        return [self._best_passages(question, count) for question in questions]

    def _best_passages(self, question: Question, count: int) -> list[Passage]:
        if not question.passage.strip():
            return []
        if len(question.passage) > self.longest_story:
            log.warning("The story is longer than retriever.longest_story, so it is searched by BM25 alone.")
            return LexicalRetriever().retrieve([question], count)[0]
        story = self._index(question)
        scores = self._scores(question.text, story)
        relevances = np.exp(_RELEVANCE_SCALE * (scores - scores.max()))
        best_first = np.argsort(-scores, kind="stable")[:count]
        return [Passage(story.spans[number], float(relevances[number])) for number in best_first]

    def _index(self, question: Question) -> _IndexedStory:
        """The last story is kept, since the questions on one come together."""
        if self._indexed is None or self._indexed.text != question.passage:
            spans = split_into_passages(question.passage, question.headings)
            vectors = passage_vectors(self.model, [span.text for span in spans])
            self._indexed = _IndexedStory(question.passage, spans, vectors, _priors(question.passage, spans))
        return self._indexed

    def _scores(self, question: str, story: _IndexedStory) -> np.ndarray:
        as_asked, nameless = self.model.embed([question, cast_of(story.text).without_names(question)])
        return (
            _BM25_WEIGHT * _standardized(_bm25_scores(question, story))
            + _EMBEDDING_WEIGHT * _standardized(story.vectors @ as_asked)
            + _NAMELESS_EMBEDDING_WEIGHT * _standardized(story.vectors @ nameless)
            + story.priors
        )


@dataclass
class AutoRetriever(HybridRetriever):
    """`hybrid`, or `lexical` for a reader with no model, unless a setting here differs from its default."""


def split_into_passages(story: str, headings: Sequence[Span], min_length: int = PASSAGE_LENGTH) -> list[Span]:
    """Runs of whole sentences. Each starts with the last sentence of the one before, or else at a heading."""
    heading_starts = {heading.start for heading in headings}
    passages = []
    run: list[Span] = []
    for sentence in short_sentences(story):
        length = sentence.end - run[0].start if run else 0
        at_heading = sentence.start in heading_starts
        if length > (_MIN_PASSAGE_LENGTH if at_heading else min_length):
            passages.append(Span.of(story, run[0].start, run[-1].end))
            overlaps = not at_heading and len(run) > 2 and len(run[-1].text) <= _MAX_OVERLAP_LENGTH
            run = run[-1:] if overlaps else []
        run.append(sentence)
    return [*passages, Span.of(story, run[0].start, run[-1].end)]


def _bm25_scores(question: str, story: _IndexedStory) -> np.ndarray:
    """The BM25 score of the best sentence of each passage."""
    index = index_of(story.text)
    passage_starts = np.array([span.start for span in story.spans])
    passage_of_sentence = passage_starts.searchsorted(index.starts, "right") - 1
    scores = np.zeros(len(story.spans))
    np.maximum.at(scores, passage_of_sentence, index.relevances(question))
    return scores


def _priors(story: str, spans: Sequence[Span]) -> np.ndarray:
    """How likely each passage is to be asked about, whatever the question.

    Questions favour the passages that introduce the main characters, those with many names, and both ends of a story.
    """
    cast = cast_of(story)
    introduced: set[str] = set()
    priors = []
    for number, span in enumerate(spans):
        names = cast.names_in(span.text)
        newcomers_importance = math.fsum(math.log(cast.mentions[name]) for name in names - introduced)
        introduced |= names
        priors.append(
            _INTRODUCTIONS_WEIGHT * math.log1p(newcomers_importance)
            + _NAMES_WEIGHT * math.log1p(len(names))
            + _OPENING_WEIGHT * math.exp(-number / _EDGE_PASSAGES)
            + _CLOSE_WEIGHT * math.exp((number - len(spans)) / _EDGE_PASSAGES)
        )
    return np.array(priors)


def _standardized(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() + 1e-9)
