"""Gives a reader with a long context the whole story, or its best passages at once."""

from collections.abc import Sequence
from dataclasses import replace

from narrkit.core.interfaces import Reader, Retriever
from narrkit.core.records import Answer, Question, Retrieval, Span
from narrkit.qa.abstention import with_found
from narrkit.qa.excerpts import Excerpt, longest_excerpt, read_excerpts
from narrkit.qa.pipeline import retrieve
from narrkit.qa.sliding_window import fits_whole

DEFAULT_BUDGET = 40_000

_MIN_USUAL_PASSAGE_LENGTH = 250


def takes_whole(reader: Reader, question: Question, budget: int | None) -> bool:
    is_within_budget = budget is None or len(question.passage) <= budget
    return is_within_budget and fits_whole(reader, replace(question, wants_citation=True))


def read_at_once(
    reader: Reader, retriever: Retriever, questions: Sequence[Question], budget: int | None
) -> list[Answer]:
    """The reader's own answers. They have no score, since a model's confidence in its words is near 1 either way."""
    retrievals = [_retrieval(reader, retriever, question, budget) for question in questions]
    questions = [replace(question.without_references(), wants_citation=True) for question in questions]
    excerpts = [_excerpt(reader, *pair, budget) for pair in zip(questions, retrievals, strict=True)]
    own_answers = read_excerpts(reader, questions, excerpts)
    answers = []
    for question, answer, retrieval in zip(questions, own_answers, retrievals, strict=True):
        answers.append(replace(with_found(question, answer), score=None, runners_up=(), retrieval=retrieval))
    return answers


def _retrieval(reader: Reader, retriever: Retriever, question: Question, budget: int | None) -> Retrieval | None:
    """Enough passages to fill the budget, or None if the reader takes the whole story."""
    if takes_whole(reader, question.without_references(), budget):
        return None
    depth = max((budget or DEFAULT_BUDGET) // _MIN_USUAL_PASSAGE_LENGTH, 1)
    (passages,) = retrieve(retriever, [question], depth)
    return Retrieval(tuple(passage.span for passage in passages), depth)


def _excerpt(reader: Reader, question: Question, retrieval: Retrieval | None, budget: int | None) -> Excerpt:
    if retrieval is None:
        return Excerpt(question.passage, [Span.of(question.passage, 0, len(question.passage))])
    return longest_excerpt(reader, question, retrieval.spans, budget or DEFAULT_BUDGET)
