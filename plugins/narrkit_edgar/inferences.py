"""Section 3.1, first half: what a character intended by the story's earliest event, and what they needed for it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from narrkit import Completion, Component, Decoding, Model, check_template, fill, words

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

    def infer(self, window: Sequence[str], count: int, seed: int) -> list[Inference]:
        event, story = window[0], " ".join(window)
        prompts = [fill(self.template, event=event, window=story, relation=relation) for relation in RELATIONS]
        # Twice as many as are wanted, since some repeat or say "none".
        decoding = Decoding(max_tokens=16, count=2 * count, beams=2 * count)
        inferences = []
        for relation, replies in zip(RELATIONS, self.model.generate(prompts, decoding), strict=True):
            inferences += distinct_inferences(relation, replies)[:count]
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
