"""Section 4.2, the AE-QG baseline: extract answers, generate a question for each, and train on those."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from narrkit import (
    Example,
    Narrative,
    Objective,
    PreparedBatch,
    Questioner,
    QuestionRequest,
    check_template,
    content_words,
    fill,
    sentences,
    slot,
)
from narrkit_parrot.passages import passage_around
from narrkit_parrot.span_masking import ENTITIES, PHRASES, ROLES, Annotator, Mark, is_informative
from narrkit_parrot.text import one_line

_MAX_ANSWER_LENGTH = 12  # words


@dataclass
class _Source:
    """A sentence to ask about, the passage around it, and the answer that has been extracted from it."""

    sentence: str
    passage: str
    story_id: str
    answer: str = ""


@dataclass
class AnswerQuestionObjective(Objective):
    """The AE-QG baseline: takes answers from the span annotator, and has a questioner write the question for each."""

    questioner: Questioner = slot(Questioner, "prompt-untrained")
    """Writes the question for each answer, from the sentence that has it. The default has not seen FairytaleQA."""
    annotator: Annotator = slot(Annotator, "spacy")
    """Finds the spans that become answers."""
    questions: PositiveInt = 2
    """The number of questions to write for each narrative."""
    evidence_words: PositiveInt = 150
    """The approximate length of an example's passage."""
    template: str = "question: {question} context: {passage}"
    """The trained model's input, with {question} and {passage}."""

    def check(self) -> None:
        check_template(self.template, ["question", "passage"])

    def prepare(self, items: Sequence[Narrative], seed: int) -> PreparedBatch:
        batch = PreparedBatch()
        rng = random.Random(seed)
        sampled = list(self._sample_sentences(items, rng))

        sources = []
        annotations = self.annotator.annotate([source.sentence for source in sampled])
        for source, marks in zip(sampled, annotations, strict=True):
            source.answer = rng.choice(_possible_answers(source.sentence, marks) or [""])
            if source.answer:
                sources.append(source)
            else:
                batch.counts["questions", "dropped: no answer in the sentence"] += 1

        written = self.questioner.write([QuestionRequest(source.sentence, source.answer) for source in sources])
        for source, question in zip(sources, written, strict=True):
            holds_its_answer = content_words(source.answer) <= content_words(question.text)
            if question.text.endswith("?") and not holds_its_answer:
                batch.counts["questions", "kept"] += 1
                prompt = fill(self.template, question=question.text, passage=source.passage)
                batch.examples.append(Example(prompt, source.answer, source.story_id))
            else:
                batch.counts["questions", "dropped: not a question, or holds its answer"] += 1
        return batch

    def _sample_sentences(self, narratives: Sequence[Narrative], rng: random.Random) -> Iterator[_Source]:
        for narrative in narratives:
            spans = sentences(one_line(narrative.parallel or narrative.text))
            for span in rng.sample(spans, min(len(spans), self.questions)):
                passage = passage_around(spans, span.start, span.end, self.evidence_words, rng)
                yield _Source(span.text, passage, narrative.story_id)


def _possible_answers(sentence: str, marks: Sequence[Mark]) -> list[str]:
    answers = []
    for mark in marks:
        text = sentence[mark.start : mark.end]
        is_short = len(text.split()) <= _MAX_ANSWER_LENGTH
        if mark.label in ENTITIES + ROLES + PHRASES and is_informative(text) and is_short:
            answers.append(text)
    return answers
