"""Decides, without a vote, whether a story tells the answer that a reader gave."""

import re
from collections.abc import Sequence
from dataclasses import replace

from narrkit.core.errors import NarrkitError
from narrkit.core.interfaces import Reader
from narrkit.core.records import Answer, Question, Span
from narrkit.qa.evidence import around
from narrkit.text.index import index_of, is_general
from narrkit.text.words import content_words

_REFUSAL = re.compile(
    r"(?:unanswerable|unknown|no answer|none of the above|n/?a|not enough information|not (?:stated|mentioned|given)"
    r"|i (?:do not|don't|cannot|can't) (?:know|tell|answer|say)\b.*"
    r"|(?:the|this) (?:story|text|passage)s? (?:does|do)(?: not|n't) (?:say|mention|state|tell|specify)\b.*)\W*",
    re.IGNORECASE | re.DOTALL,
)
_CONTEXT_LENGTH = 1200
MIN_ANSWERABILITY = 0.65
"""Chosen on the validation split of `benchmarks/abstention.py`."""


def is_refusal(answer: str) -> bool:
    """Whether a reader's answer is empty, or says that there is none."""
    return not answer.strip() or bool(_REFUSAL.fullmatch(answer.strip().replace("’", "'")))


def with_found(question: Question, answer: Answer, is_answerable: bool | None = None) -> Answer:
    """The answer, which is not found if it is a refusal or if the question is not answerable.

    Without a verdict on that, a question is answerable if some part of the story has enough of its words.
    """
    if is_refusal(answer.text) and answer.text not in question.choices:
        return replace(answer, evidence=(), found=False)
    if is_answerable is None:
        is_answerable = index_of(question.passage).covers(question.text)
    elif content_words(question.text).isdisjoint(content_words(question.passage)):  # a model may still name someone
        is_answerable = is_answerable and is_general(question.text)
    return replace(answer, found=answer.found and is_answerable)


def readers_verdicts(reader: Reader, questions: Sequence[Question], answers: Sequence[Answer]) -> list[bool | None]:
    """Whether the text around each answer's evidence answers its question, if the reader can tell."""
    in_context = {}
    for place, (question, answer) in enumerate(zip(questions, answers, strict=True)):
        if answer.evidence:
            in_context[place] = on_evidence(question, answer.evidence[0])
    verdicts: list[bool | None] = [None] * len(questions)
    for place, probability in zip(in_context, answerabilities(reader, list(in_context.values())), strict=True):
        if probability is not None:
            verdicts[place] = probability > MIN_ANSWERABILITY
    return verdicts


def on_evidence(question: Question, evidence: Span) -> Question:
    """The question, asked of the text around that evidence."""
    story = Span.of(question.passage, 0, len(question.passage))
    return Question(question.text, around(evidence, story, _CONTEXT_LENGTH).text)


def answerabilities(reader: Reader, questions: Sequence[Question]) -> list[float | None]:
    """The reader's probability that each passage answers its question, where it can tell."""
    probabilities = reader.answerability(questions) if questions else []
    if len(probabilities) != len(questions):
        name = type(reader).__name__
        raise NarrkitError(f"{name} gave {len(probabilities)} answerabilities for {len(questions)} questions.")
    return probabilities
