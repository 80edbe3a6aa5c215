"""A stage between answering and ranking, which turns away what could not be a new event of this story."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from narrkit import Component, Model, is_whole_sentence
from narrkit_edgar.additions.nli import DEFAULT_NLI_MODEL, Pair, check_nli, verdicts
from narrkit_edgar.additions.restating import restates
from narrkit_edgar.text import cast_of

_PREMISE_CHARACTERS = 1000

Probability = Annotated[float, Field(ge=0, le=1)]


class Screen(Component):
    """Chooses which answers may be ranked."""

    KIND = "screen"

    @abstractmethod
    def keep(self, events: Sequence[str], story: Sequence[str]) -> list[str]:
        """Those of the events that could come before the story's sentences."""


@dataclass
class NoScreen(Screen):
    """Keeps every answer, as the paper does."""

    def keep(self, events: Sequence[str], story: Sequence[str]) -> list[str]:
        return list(events)


@dataclass
class WordScreen(Screen):
    """Keeps whole sentences that restate none of the story's, going by their words."""

    def keep(self, events: Sequence[str], story: Sequence[str]) -> list[str]:
        cast = cast_of(story)
        kept = []
        for event in events:
            is_whole = is_whole_sentence(event) and event.count('"') % 2 == 0
            if is_whole and not any(restates(event, sentence, cast) for sentence in story):
                kept.append(event)
        return kept


@dataclass
class SensibleScreen(WordScreen):
    """Keeps whole sentences that the story neither says already nor contradicts, by its words and by an NLI model."""

    model: Model = Model.default(DEFAULT_NLI_MODEL)
    contradiction: Probability = 0.9
    """An event is turned away if the story contradicts it with a higher probability than this."""
    entailment: Probability = 0.5
    """An event is turned away if the story entails it with a higher probability than this."""

    def check(self) -> None:
        check_nli(self.model)

    def keep(self, events: Sequence[str], story: Sequence[str]) -> list[str]:
        # The story as a whole is the premise. Set against single sentences, any new event looks like a contradiction.
        premise = " ".join(story)[:_PREMISE_CHARACTERS]
        pairs = [Pair(premise, event) for event in super().keep(events, story)]
        kept = []
        for pair, verdict in verdicts(self.model, pairs).items():
            if verdict.contradiction <= self.contradiction and verdict.entailment <= self.entailment:
                kept.append(pair.hypothesis)
        return kept
