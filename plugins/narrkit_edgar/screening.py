"""Turns away the answers that could not be a new event of this story. The paper has no such stage."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from narrkit import Component, Model, is_whole_sentence
from narrkit_edgar.nli import DEFAULT_NLI_MODEL, check_nli, verdicts
from narrkit_edgar.restating import restates
from narrkit_edgar.story import cast_of

_NLI_CHARACTERS = 1000

Chance = Annotated[float, Field(ge=0, le=1)]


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
        return [
            event
            for event in events
            if is_whole_sentence(event)
            and event.count('"') % 2 == 0
            and not any(restates(event, sentence, cast) for sentence in story)
        ]


@dataclass
class SensibleScreen(WordScreen):
    """Keeps whole sentences that the story neither says already nor contradicts, by its words and by an NLI model."""

    model: Model = Model.default(DEFAULT_NLI_MODEL)
    contradiction: Chance = 0.9
    """An event is turned away if the story contradicts it with a greater chance than this."""
    entailment: Chance = 0.5
    """Likewise if the story entails it."""

    def check(self) -> None:
        check_nli(self.model)

    def keep(self, events: Sequence[str], story: Sequence[str]) -> list[str]:
        # The story as a whole is the premise. Set against single sentences, any new event looks like a contradiction.
        opening, new = " ".join(story)[:_NLI_CHARACTERS], super().keep(events, story)
        found = verdicts(self.model, [(opening, event) for event in new])
        return [
            event
            for (_, event), verdict in found.items()
            if verdict.contradiction <= self.contradiction and verdict.entailment <= self.entailment
        ]
