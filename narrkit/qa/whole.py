"""Reads a story whole: at once if the reader can take it, or else window by window."""

from collections.abc import Sequence
from dataclasses import replace

from narrkit.core.interfaces import Reader
from narrkit.core.records import Answer, Passage, Question
from narrkit.qa.evidence import cite, relevances
from narrkit.qa.readings import Reading, read_passages
from narrkit.qa.search import LEAST_RELEVANCE, index_of
from narrkit.qa.windows import windows


def read_whole(reader: Reader, questions: Sequence[Question]) -> list[Answer]:
    passages = [_windows_with_relevance(reader, question) for question in questions]
    answers = []
    for question, readings in zip(questions, read_passages(reader, questions, passages), strict=True):
        relevance = index_of(question.passage, None).best_relevance(question.text)
        answers.append(most_confident(question, readings, relevance))
    return answers


def most_confident(question: Question, readings: Sequence[Reading], story_relevance: float) -> Answer:
    """The answer with the highest product of the reader's confidence and its passage's relevance."""

    def merit(reading: Reading) -> tuple[bool, float]:
        return bool(reading.answer.text), reading.passage.relevance * reading.confidence

    best = max(readings, key=merit)
    evidence = cite(question.text, best.answer, best.passage.span)
    found = story_relevance >= LEAST_RELEVANCE and best.answer.found and bool(best.answer.text)
    return replace(best.answer, evidence=tuple(evidence), found=found)


def _windows_with_relevance(reader: Reader, question: Question) -> list[Passage]:
    spans = list(windows(reader, question))
    return list(map(Passage, spans, relevances(question.text, [span.text for span in spans])))
