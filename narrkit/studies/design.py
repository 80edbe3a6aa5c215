"""What a study of any kind is made of."""

import random
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.tables import Row
from narrkit.runs.comparability import require_same_items
from narrkit.runs.folder import Line, Run

HUMAN = "human"
"""The system that the stories of --human count as."""


@dataclass(frozen=True)
class Item:
    """One thing that a rater is asked. Raters see only the prompt; the rest goes into the key."""

    prompt: str
    facts: Mapping[str, str] = field(default_factory=dict)
    """The columns that it fills in the table of responses."""
    expected: str | None = None
    """For an item that checks the rater, the answer that one who has read it gives."""


@dataclass(frozen=True)
class Part:
    """Texts to read, each under its heading, and the items on them."""

    texts: Mapping[str, str]
    items: list[Item]
    directions: str = ""
    """Directions that replace the study's usual ones."""


Sheet = list[Part]
"""One rater's work."""


@dataclass(frozen=True)
class Design:
    """What a study is laid out from: each system's run, and how many raters and items are wanted."""

    runs: Mapping[str, Run]
    raters: int
    items: int
    rng: random.Random
    private_folder: Path
    human_stories: Sequence[str]

    @property
    def systems(self) -> list[str]:
        return [*self.runs, HUMAN] if self.human_stories else list(self.runs)

    @cached_property
    def outputs(self) -> dict[str, dict[str, Line]]:
        """Each system's lines by id, without those that failed."""
        outputs = {}
        for system, run in self.runs.items():
            lines = run.predictions()
            outputs[system] = {line["id"]: line for line in lines if "error" not in line}
            failed = len(lines) - len(outputs[system])
            if failed:
                log.warning("%d of %s's %d items failed, so the study leaves them out.", failed, system, len(lines))
        return outputs

    def shared_ids(self) -> list[str]:
        """The ids of the items on which no system failed."""
        first, *others = self.outputs.values()
        ids = list(first)
        for lines in others:
            ids = [item_id for item_id in ids if item_id in lines]
        return ids

    def draw_shared_items(self) -> list[dict[str, Line]]:
        """A random sample of those items, each with every system's line."""
        ids = self.shared_ids()
        drawn = []
        for item_id in self.rng.sample(ids, min(len(ids), self.items)):
            drawn.append({system: lines[item_id] for system, lines in self.outputs.items()})
        return drawn

    def require_same_items(self) -> None:
        require_same_items(list(self.runs.values()))
        if not self.shared_ids():
            raise InputError("Every item failed in one run or another, so there is nothing to rate. Run them again.")


class StudyKind(ABC):
    """A kind of study: how its sheets are laid out, and how its responses are scored."""

    name: ClassVar[str]
    rates: ClassVar[str]
    """The kind of run whose output is rated: "reader" or "generator"."""
    default_raters: ClassVar[int]
    default_items: ClassVar[int]

    title: ClassVar[str]
    directions: ClassVar[str]
    items_heading: ClassVar[str] = ""
    options: ClassVar[Mapping[str, str]]
    """The answers that a sheet offers, each with the words that explain it, if it needs any."""
    check_name: ClassVar[str] = ""
    """What the items that check a rater are called."""

    answers: ClassVar[Mapping[str, Any]]
    """What each accepted answer, in lower case, means."""
    columns: ClassVar[Sequence[str]]
    """The columns of a table of responses that needs no key."""

    def check(self, design: Design) -> None:
        """Raise an InputError if the study cannot be made from these runs."""
        for run in design.runs.values():
            if run.results["kind"] != self.rates:
                raise InputError(
                    f"{run.path} is not a {self.rates}'s run, which the {self.name} study needs. Give another."
                )
        if design.human_stories and HUMAN in design.runs:
            raise InputError(f"A run is called '{HUMAN}', as the stories of --human are. Rename its folder.")

    @abstractmethod
    def lay_out(self, design: Design) -> list[Sheet]:
        """A sheet for each rater."""

    def subject(self, facts: Mapping[str, str]) -> Hashable:
        """What an item with these facts asks about. Several sheets may ask about it, and a rater counts once."""
        return frozenset(facts.items())

    @abstractmethod
    def decode(self, facts: Mapping[str, str], answer: Any) -> dict[str, str]:
        """The cells, under `columns`, for an answer to an item with these facts."""

    @abstractmethod
    def check_rows(self, rows: Sequence[Row]) -> None:
        """Raise an InputError if a row could be miscounted."""

    def careless_raters(self, rows: Sequence[Row]) -> dict[str, str]:
        """The raters whose answers as a whole show that they did not read, each with the reason."""
        return {}

    @abstractmethod
    def score(self, rows: Sequence[Row]) -> Any:
        """What `narrkit study score --json` prints."""
