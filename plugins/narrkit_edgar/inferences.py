"""Section 3.1, first half: what a character intended by the story's earliest event, and what they needed for it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from narrkit import Completion, Component, Decoding, Model, check_template, fill, words
from narrkit_edgar.additions.placeholders import without_placeholders

Relation = Literal["xIntent", "xNeed"]
RELATIONS: tuple[Relation, ...] = ("xIntent", "xNeed")


@dataclass(frozen=True)
class Inference:
    """A goal or a precondition, as a phrase that can follow "to"."""

    relation: Relation
    phrase: str


class Inferrer(Component):
    """Makes commonsense inferences about an event."""

    KIND = "inferrer"

    @abstractmethod
    def infer(self, window: Sequence[str], count: int, seed: int) -> list[Inference]:
        """Up to `count` distinct inferences of each relation about the first of these sentences."""


@dataclass
class CometInferrer(Inferrer):
    """A COMET checkpoint, which was trained to make these inferences."""

    model: Model = Model.default("mismayil/comet-bart-ai2")
    template: str = "{event} {relation} [GEN]"
    """With {relation}, and {event} or the whole {window} or both."""

    def check(self) -> None:
        check_template(self.template, ["relation"], ["event", "window"])
        self.model.require({"beams"})

    def method_changes(self, items: Sequence[Any]) -> dict[str, str]:
        return {"placeholders": "COMET's PersonX and PersonY are reworded before they reach a question"}

    def infer(self, window: Sequence[str], count: int, seed: int) -> list[Inference]:
        event, story = window[0], " ".join(window)
        prompts = [fill(self.template, event=event, window=story, relation=relation) for relation in RELATIONS]
        # Twice as many as are wanted, since some repeat or say "none".
        decoding = Decoding(max_tokens=16, count=2 * count, beams=2 * count)
        inferences = []
        for relation, replies in zip(RELATIONS, self.model.generate(prompts, decoding), strict=True):
            reworded = [replace(reply, text=without_placeholders(reply.text.strip())) for reply in replies]
            inferences += distinct_inferences(relation, reworded)[:count]
        return inferences


def distinct_inferences(relation: Relation, replies: Sequence[Completion]) -> list[Inference]:
    """The inferences that a model's replies make, in order and each once."""
    inferences = []
    for reply in replies:
        first_sentence = reply.text.partition(".")[0].strip()
        inference = Inference(relation, first_sentence.removeprefix("to "))
        says_nothing = words(inference.phrase) in ([], ["none"])
        if not says_nothing and inference not in inferences:
            inferences.append(inference)
    return inferences
