"""Section 4.2's AE-QG baseline: extract answers, generate a question for each, and train on those."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from narrkit import (
    Decoding,
    Example,
    Harvest,
    Model,
    Narrative,
    Objective,
    check_template,
    content_words,
    fill,
    sentences,
    slot,
)
from narrkit_parrot.evidence import stretch_around
from narrkit_parrot.spans import ENTITIES, PHRASES, ROLES, Annotator

_LONGEST_ANSWER = 12
_DECODING = Decoding(max_tokens=32, one_line=True)


@dataclass
class AnswerQuestionObjective(Objective):
    """Takes answers from the span annotator, and has a model write the question for each."""

    model: Model = Model.default("google/flan-t5-base")
    annotator: Annotator = slot(Annotator, "spacy")
    questions: PositiveInt = 2
    """For each narrative."""
    evidence_words: PositiveInt = 150
    """About how long an example's passage is."""
    request: str = "{sentence}\n\nWrite a question about this text whose answer is: {answer}"
    """With {sentence} and {answer}."""
    template: str = "question: {question} context: {passage}"
    """With {question} and {passage}."""

    def check(self) -> None:
        check_template(self.request, ["sentence", "answer"])
        check_template(self.template, ["question", "passage"])
        self.model.require()

    def prepare(self, items: Sequence[Narrative], seed: int) -> Harvest:
        harvest, chance = Harvest(), random.Random(seed)
        drawn = []
        for item in items:
            spans = sentences(" ".join((item.parallel or item.text).split()))
            for span in chance.sample(spans, min(len(spans), self.questions)):
                drawn.append(
                    (span.text, stretch_around(spans, span.start, span.end, self.evidence_words, chance), item)
                )
        asked = []
        for (sentence, passage, item), marks in zip(
            drawn, self.annotator.annotate([one[0] for one in drawn]), strict=True
        ):
            texts = [sentence[mark.start : mark.end] for mark in marks if mark.label in ENTITIES + ROLES + PHRASES]
            answers = [text for text in texts if content_words(text) and len(text.split()) <= _LONGEST_ANSWER]
            answer = chance.choice(answers or [""])
            request = fill(self.request, sentence=sentence, answer=answer)
            if answer and self.model.fits(request, _DECODING.max_tokens):
                asked.append((request, answer, passage, item))
            else:
                harvest.counts["questions", "dropped: no answer in the sentence, or too long"] += 1
        replies = self.model.generate([one[0] for one in asked], _DECODING)
        for (_, answer, passage, item), (reply,) in zip(asked, replies, strict=True):
            is_usable = reply.text.endswith("?") and not content_words(answer) <= content_words(reply.text)
            harvest.counts["questions", "kept" if is_usable else "dropped: not a question, or holds its answer"] += 1
            if is_usable:
                prompt = fill(self.template, question=reply.text, passage=passage)
                harvest.examples.append(Example(prompt, answer, item.story_id))
        return harvest
