"""Has a chat model answer from the numbered passages of a long story, and cite the one that it used."""

import re
from dataclasses import replace

from narrkit.core.records import Answer, Chat, Question, Span
from narrkit.qa.evidence import cite
from narrkit.text.templates import fill

_TEMPLATE = """\
These numbered passages are from one story, in its order.

{passage}

Question: {question}

Reply with the shortest phrase that answers the question, not a full sentence, and then the number of the passage that \
tells it, in square brackets. If the passages do not tell, reply: unanswerable"""

# A small model answers in whole sentences unless it is shown otherwise.
_EXAMPLE_STORY = "[1] Edda's aunt kept bees in Tarn.\n\n[2] When the frost came, Edda sold her coat to pay the doctor."
_EXAMPLES = {
    "Why did Edda sell her coat?": "to pay the doctor [2]",
    "How old was Edda?": "unanswerable",
    "Where did Edda's aunt live?": "in Tarn [1]",
}

_PASSAGE = re.compile(r"\S.{0,600}.*?(?:[.!?][\"”’']?[ \t]*\n|\n\s*\n|\Z)", re.DOTALL)
"""About 600 characters, and on to the end of that paragraph."""
_CITATION = re.compile(
    r"""[ ]? (?:\b(?:in|from|see)[ ])? (?:\bpassages?:?[ ])?
      \[ (?:passages?[ ])? \d+ (?:(?:[,;–-][ ]?|[ ]and[ ])\d+)* \]  # [2], [2, 5], in passage [2]
    | [ ]? \(passages?:?[ ]\[?\d+\]?\)                              # (passage 2)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def prompt(question: Question, system: str) -> Chat:
    turns = [(fill(_TEMPLATE, passage=_EXAMPLE_STORY, question=text), reply) for text, reply in _EXAMPLES.items()]
    return Chat(fill(_TEMPLATE, passage=numbered(question.passage), question=question.text), system, tuple(turns))


def numbered(story: str) -> str:
    """The text with a number in square brackets before each passage."""
    passages = enumerate(_passages(story), start=1)
    return "\n\n".join(f"[{number}] {passage.text.rstrip()}" for number, passage in passages)


def without_citations(reply: str) -> str:
    return _CITATION.sub("", reply)


def with_cited_evidence(question: Question, answer: Answer, reply: str) -> Answer:
    """The answer, with the most relevant sentence of each passage that the reply cites as its evidence."""
    passages = dict(enumerate(_passages(question.passage), start=1))
    numbers = [int(digits) for citation in _CITATION.findall(reply) for digits in re.findall(r"\d{1,9}", citation)]
    evidence = []
    for number in dict.fromkeys(numbers):
        if number in passages:  # a model may invent one
            evidence += cite(question.text, answer, passages[number])
    return replace(answer, evidence=tuple(evidence))


def _passages(story: str) -> list[Span]:
    return [Span(*match.span(), match[0]) for match in _PASSAGE.finditer(story)]
