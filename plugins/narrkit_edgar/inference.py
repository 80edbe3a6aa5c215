"""Section 3.1: what a character intended by the story's earliest event, and what they needed for it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from narrkit import Completion, Component, Decoding, Model, check_template, fill, words

Relation = Literal["xIntent", "xNeed"]

_LEADS: dict[Relation, str] = {"xIntent": "The motive was to", "xNeed": "First it was necessary to"}
_EXAMPLES: list[tuple[list[str], dict[Relation, str]]] = [
    (["Nils sold his boat.", "He moved inland."], {"xIntent": "get away from the sea", "xNeed": "find a buyer"}),
    (["The queen pardoned the thief."], {"xIntent": "show mercy", "xNeed": "hear the thief's story"}),
    (
        ["Ada had hidden the map under a stone.", "Her rivals left empty-handed."],
        {"xIntent": "keep it from her rivals", "xNeed": "get hold of the map"},
    ),
]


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
class PromptedInferrer(Inferrer):
    """Shows a language model a few events with their intents and needs, and has it go on."""

    model: Model = Model.default("HuggingFaceTB/SmolLM2-360M-Instruct")

    def check(self) -> None:
        self.model.require({"sampling"})

    def infer(self, window: Sequence[str], count: int, seed: int) -> list[Inference]:
        prompts = [_few_shot(window, relation) for relation in _LEADS]
        # Twice as many as are wanted, since samples repeat.
        decoding = Decoding(max_tokens=12, count=2 * count, temperature=0.8, top_p=0.9, seed=seed, one_line=True)
        inferences = []
        for relation, replies in zip(_LEADS, self.model.generate(prompts, decoding), strict=True):
            likeliest = sorted(replies, key=lambda reply: (not reply.finished, -reply.logprob))
            inferences += _distinct(relation, likeliest)[:count]
        return inferences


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
        prompts = [fill(self.template, event=window[0], window=" ".join(window), relation=one) for one in _LEADS]
        decoding = Decoding(max_tokens=16, count=2 * count, beams=2 * count)
        replies = zip(_LEADS, self.model.generate(prompts, decoding), strict=True)
        return [inference for relation, group in replies for inference in _distinct(relation, group)[:count]]


def _distinct(relation: Relation, replies: Sequence[Completion]) -> list[Inference]:
    phrases = dict.fromkeys(reply.text.partition(".")[0].strip().removeprefix("to ") for reply in replies)
    return [Inference(relation, phrase) for phrase in phrases if words(phrase) not in ([], ["none"])]


def _few_shot(window: Sequence[str], relation: Relation) -> str:
    def shown(lines: Sequence[str]) -> str:
        later = f"Later: {' '.join(lines[1:])}\n" if lines[1:] else ""
        return f"{later}Event: {lines[0]}\n{_LEADS[relation]}"

    return "".join(f"{shown(lines)} {phrases[relation]}.\n\n" for lines, phrases in _EXAMPLES) + shown(window)
