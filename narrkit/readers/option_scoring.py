"""Picks the option whose text or letter a language model finds likeliest."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from narrkit.core.records import Answer, Chat, Likelihood
from narrkit.models.model import Model

Normalization = Literal["none", "token", "character"]


class ScoringRequest(NamedTuple):
    """A question's prompt and options, and for each option the reply that picks it."""

    prompt: Chat
    options: Sequence[str]
    replies: Sequence[str]


def likeliest_options(model: Model, requests: Sequence[ScoringRequest], normalization: Normalization) -> list[Answer]:
    """Each request's likeliest option, with its share of all the options' probability as its score."""
    # Without a chat format, a decoder-only model continues the prompt's last line.
    space = "" if model.info.is_seq2seq or model.info.is_chat else " "
    pairs = [(request.prompt, space + reply) for request in requests for reply in request.replies]
    # The end token is left out, as in lm-evaluation-harness.
    likelihoods = iter(model.score_starts(pairs))
    answers = []
    for request in requests:
        logprobs = [_normalized(next(likelihoods), reply, normalization) for reply in request.replies]
        highest = max(logprobs)
        share = 1 / math.fsum(math.exp(logprob - highest) for logprob in logprobs)
        answers.append(Answer(request.options[logprobs.index(highest)], share))
    return answers


def _normalized(likelihood: Likelihood, text: str, normalization: Normalization) -> float:
    length = {"none": 1, "token": likelihood.tokens, "character": len(text)}[normalization]
    return likelihood.total / max(length, 1)
