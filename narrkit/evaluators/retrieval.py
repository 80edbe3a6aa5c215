"""Recall at k and mean reciprocal rank of the passages that were retrieved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from textwrap import wrap

from pydantic import PositiveInt

from narrkit.core.interfaces import Evaluator
from narrkit.core.records import Prediction, Question, Span
from narrkit.text.words import content_words

_MIN_SHARE_OF_WORDS = 2 / 3
_MAX_SHARE_IF_RARE = 0.05
_PASSAGE_LENGTH = 1000


@dataclass
class RetrievalMetrics(Evaluator):
    """How often a relevant passage is among the first k that were retrieved, and its mean reciprocal rank."""

    higher_is_better = ("recall", "mrr")
    score_range = (0, 100)

    k: tuple[PositiveInt, ...] | PositiveInt = (1, 5, 12)
    """The cutoffs. MRR takes the highest. One that is above `qa.passages` is not scored."""
    rare_only: bool = False
    """Score only the questions whose answer's words are in some of the story's passages, and in at most 5% of them."""

    def protocol(self) -> str:
        return "rare" if self.rare_only else "all"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [self._score(prediction) for prediction in predictions]

    def _score(self, prediction: Prediction) -> dict[str, float]:
        question, retrieval = prediction.question, prediction.retrieval
        if question is None or retrieval is None:
            return {}
        answers = [stems for stems in map(content_words, prediction.references) if stems]
        if not (answers or question.reference_spans) or (self.rare_only and not _is_rare(answers, question.passage)):
            return {}
        is_relevant = _relevance_test(question, answers)
        ranks = [rank for rank, span in enumerate(retrieval.spans, start=1) if is_relevant(span)]
        cutoffs = sorted([self.k] if isinstance(self.k, int) else self.k, reverse=True)
        scores = {f"recall@{k}": 100.0 * any(rank <= k for rank in ranks) for k in cutoffs if k <= retrieval.depth}
        if cutoffs and cutoffs[0] <= retrieval.depth:
            scores[f"mrr@{cutoffs[0]}"] = 100 / ranks[0] if ranks and ranks[0] <= cutoffs[0] else 0.0
        return scores


def _relevance_test(question: Question, answers: Sequence[set[str]]) -> Callable[[Span], bool]:
    """By the parts of the story that the dataset marks, or else by the answers' words."""
    if question.reference_spans:
        return partial(_overlaps_by_half, question.reference_spans)
    return lambda span: _has_an_answer(answers, content_words(span.text))


def _overlaps_by_half(marked: Sequence[Span], span: Span) -> bool:
    """Whether it shares at least half of its text, or half of a marked span's, with that span."""
    for other in marked:
        shared = min(span.end, other.end) - max(span.start, other.start)
        if shared > 0 and 2 * shared >= min(len(span.text), len(other.text)):
            return True
    return False


def _has_an_answer(answers: Sequence[set[str]], stems: set[str]) -> bool:
    return any(len(answer & stems) / len(answer) >= _MIN_SHARE_OF_WORDS for answer in answers)


def _is_rare(answers: Sequence[set[str]], story: str) -> bool:
    passages = _stems_by_passage(story)
    count = sum(_has_an_answer(answers, stems) for stems in passages)
    return 0 < count <= _MAX_SHARE_IF_RARE * len(passages)


@lru_cache(maxsize=2)  # the questions on one story come together
def _stems_by_passage(story: str) -> list[set[str]]:
    """The story is split in one way for all retrievers, so that they are scored on the same questions."""
    return [content_words(passage) for passage in wrap(story, _PASSAGE_LENGTH, break_on_hyphens=False)]
