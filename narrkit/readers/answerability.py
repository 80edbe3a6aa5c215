"""Asks Flan-T5 whether a passage answers a question. It learnt to say "unanswerable" from SQuAD 2.0."""

import math
from collections.abc import Sequence

from narrkit.core.records import Question
from narrkit.models.model import Model
from narrkit.text.templates import fill

_TEMPLATE = (
    'Read this and answer the question. If the question is unanswerable, say "unanswerable".\n\n{passage}\n\n{question}'
)
_FIRST_TOKEN = "un"


def answerability(model: Model, questions: Sequence[Question]) -> list[float | None]:
    """The probability that the model's reply does not start as that word does. Only a stock Flan-T5 is asked."""
    if model.info.family != "flan-t5" or model.info.trained_template or not model.can({"scoring"}):
        return [None] * len(questions)
    prompts = [fill(_TEMPLATE, passage=question.passage, question=question.text) for question in questions]
    fitting = [prompt for prompt in prompts if model.fits(prompt)]
    likelihoods = model.score_starts([(prompt, _FIRST_TOKEN) for prompt in fitting])
    probabilities = {prompt: 1 - math.exp(one.total) for prompt, one in zip(fitting, likelihoods, strict=True)}
    return [probabilities.get(prompt) for prompt in prompts]
