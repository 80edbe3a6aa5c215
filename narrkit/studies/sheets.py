"""What a study of any kind is made of."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.runs.compare import paired_lines
from narrkit.runs.folder import Line, Run


@dataclass(frozen=True)
class Item:
    """One thing that a rater is asked. Raters see the prompt and the options; the rest goes only into the key."""

    prompt: str
    options: tuple[str, ...]
    facts: Mapping[str, str] = field(default_factory=dict)
    """The columns that it fills in the table of responses."""
    expected: str | None = None
    """For an item that checks the rater, the answer that one who has read it gives."""


@dataclass(frozen=True)
class Task:
    """Texts to read, each under its heading, and the items on them."""

    texts: Mapping[str, str]
    items: list[Item]
    directions: str = ""


Sheet = list[Task]
"""One rater's work."""


@dataclass(frozen=True)
class Plan:
    """What a study is laid out from."""

    runs: Mapping[str, Run]
    raters: int
    items: int
    chance: random.Random
    private: Path
    human: Path | None

    def shared_items(self) -> list[dict[str, Line]]:
        """A random sample of the items, each with every system's line."""
        lines = {label: {line["id"]: line for line in run.predictions()} for label, run in self.runs.items()}
        ids = list(next(iter(lines.values())))
        drawn = self.chance.sample(ids, min(len(ids), self.items))
        return [{label: own[key] for label, own in lines.items()} for key in drawn]

    def require_same_items(self) -> None:
        first, *others = self.runs.values()
        for other in others:
            paired_lines(first, other)

    def require_runs_of(self, kind: str, study: str) -> None:
        for run in self.runs.values():
            if run.results["kind"] != kind:
                raise InputError(f"{run.path} is not a {kind}'s run, which the {study} study needs. Give another.")
