"""Section 3.1: what a character intended by the story's earliest event, and what they needed for it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from narrkit import Component, Decoding, Model, words

Relation = Literal["xIntent", "xNeed"]

_LEADS: dict[Relation, str] = {"xIntent": "The motive was to", "xNeed": "First it was necessary to"}
_EXAMPLES: list[tuple[str, dict[Relation, str]]] = [
    ("Nils sold his boat and moved inland.", {"xIntent": "get away from the sea", "xNeed": "find a buyer"}),
    ("The queen pardoned the thief.", {"xIntent": "show mercy", "xNeed": "hear the thief's story"}),
    ("Ada had hidden the map under a stone.", {"xIntent": "keep it from her rivals", "xNeed": "get hold of the map"}),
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
        prompts = [_few_shot(window[0], relation) for relation in _LEADS]
        # Twice as many as are wanted, since samples repeat.
        decoding = Decoding(max_tokens=12, count=2 * count, temperature=0.8, top_p=0.9, seed=seed, one_line=True)
        inferences = []
        for relation, replies in zip(_LEADS, self.model.generate(prompts, decoding), strict=True):
            likeliest = sorted(replies, key=lambda reply: (not reply.finished, -reply.logprob))
            phrases = dict.fromkeys(reply.text.partition(".")[0].strip() for reply in likeliest)
            inferences += [Inference(relation, phrase) for phrase in phrases if words(phrase)][:count]
        return inferences


def _few_shot(event: str, relation: Relation) -> str:
    lead = _LEADS[relation]
    examples = "".join(f"Event: {example}\n{lead} {phrases[relation]}.\n\n" for example, phrases in _EXAMPLES)
    return f"{examples}Event: {event}\n{lead}"
