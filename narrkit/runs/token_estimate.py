"""Estimates the tokens that a job will send to served models, before it sends any."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from narrkit.config.build import parts
from narrkit.config.job import Job
from narrkit.core.interfaces import Evaluator
from narrkit.core.progress import log
from narrkit.core.records import Question
from narrkit.models.model import Model
from narrkit.models.usage import ANNOUNCEMENT, usual_tokens
from narrkit.qa.pipeline import WHOLE, is_long, reading_plan

_USUAL_FILL = 0.75
"""The share of a context that a prompt takes when it is cut to fit, since that leaves a margin."""
_ANSWER_TOKENS = 16


def uses_server(job: Job) -> bool:
    return any(map(_served_model, [*job.components.values(), *job.evaluators.values()]))


def prompt_tokens(job: Job, to_predict: Sequence[Any], to_score: Sequence[Any] = ()) -> int | None:
    """About how many tokens go to servers if no reply is cached. None if a generator cannot tell."""
    tokens = 0
    if _served_model(job.components.get("reader")):
        tokens += sum(_reading_tokens(job, question) for question in to_predict)
    if _served_model(job.components.get("generator")):
        by_story = [job.components["generator"].prompt_tokens(replace(item, references=())) for item in to_predict]
        if None in by_story:
            return None
        tokens += sum(by_story)
    if _served_model(job.components.get("questioner")):
        tokens += sum(usual_tokens(question.passage) + _ANSWER_TOKENS for question in to_predict)
    for evaluator in filter(_served_model, job.evaluators.values()):
        tokens += sum(_judging_tokens(evaluator, item) for item in to_score)
    return tokens


def announce(job: Job, to_predict: Sequence[Any], to_score: Sequence[Any] = ()) -> None:
    """Say what a served job will send, and whether its model will see each story whole."""
    tokens = prompt_tokens(job, to_predict, to_score)
    if tokens == 0:
        return
    amount = "an unknown number of" if tokens is None else f"about {tokens:,}"
    log.info(ANNOUNCEMENT, amount)
    reader, qa = job.components.get("reader"), job.components.get("qa")
    if _served_model(reader):
        partial = [item for item in to_predict if reading_plan(job.components["reader"], item, qa).method != WHOLE]
        if partial:
            log.info(
                "For %d of %d questions the model gets only the most relevant passages, since the story (up to about "
                "%s tokens) may exceed its context length or qa.budget.",
                len(partial),
                len(to_predict),
                f"{usual_tokens(max((item.passage for item in partial), key=len)):,}",
            )


def _served_model(component: object) -> Model | None:
    return next((part for part in parts(component) if isinstance(part, Model) and part.backend.served), None)


def _reading_tokens(job: Job, question: Question) -> int:
    reader = job.components["reader"]
    plan = reading_plan(reader, question, job.components.get("qa"))
    is_read_at_once = is_long(question) and plan.passes == 1
    shown = replace(question, passage=question.passage[: plan.characters], wants_citation=is_read_at_once)
    tokens = usual_tokens(reader.prompt_text(shown) or shown.passage + shown.text)
    model = _served_model(reader)
    if model and model.info.context_length and plan.method != WHOLE:
        tokens = min(tokens, int(model.info.context_length * _USUAL_FILL))
    return plan.passes * tokens


def _judging_tokens(evaluator: Evaluator, item: Any) -> int:
    texts = [getattr(evaluator, "rubric", ""), item.text, *getattr(item, "references", ())]
    return usual_tokens(" ".join(texts)) + _ANSWER_TOKENS
