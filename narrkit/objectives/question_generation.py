"""Fine-tuning to write a dataset's questions."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from narrkit.core.interfaces import Objective
from narrkit.core.records import Example, PreparedBatch, Question, QuestionRequest
from narrkit.questioners.prompt import ANSWER_TEMPLATE, ELEMENT_TEMPLATE, prompt_for
from narrkit.text.elements import element_of
from narrkit.text.templates import check_template


@dataclass
class QuestionGeneration(Objective):
    """Trains a questioner to write a question for its answer, and a question with its answer for an element."""

    item_type = Question
    default_dataset = "table"
    used_by = "questioner=prompt"

    element_share: Annotated[float, Field(ge=0, le=1)] = 0.33
    """The share of the questions that are asked for by their element, and not by their answer."""
    answer_template: str = ANSWER_TEMPLATE
    """The input for a given answer, with {passage} and {answer}."""
    element_template: str = ELEMENT_TEMPLATE
    """The input for an element, with {passage} and {element}."""

    def check(self) -> None:
        check_template(self.answer_template, ["passage", "answer"])
        check_template(self.element_template, ["passage", "element"])

    def prepare(self, items: Sequence[Question], seed: int) -> PreparedBatch:
        prepared = PreparedBatch()
        rng = random.Random(seed)
        for question in items:
            if not question.references:
                prepared.counts["questions", "dropped: no answer"] += 1
                continue
            answer = question.references[0]
            if rng.random() < self.element_share:
                element = element_of(question.text)
                prompt = prompt_for(self.element_template, QuestionRequest(question.passage, element=element))
                target = f"{question.text.rstrip(' ?.')}? Answer: {answer}"
                prepared.counts["elements", element] += 1
            else:
                prompt = prompt_for(self.answer_template, QuestionRequest(question.passage, answer))
                target = question.text
            prepared.counts["questions", "kept"] += 1
            prepared.examples.append(Example(prompt, target, question.story_id))
        return prepared
