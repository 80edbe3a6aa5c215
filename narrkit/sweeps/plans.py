"""Works out the jobs that a sweep's overrides stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from narrkit.config.compose import CELLS
from narrkit.config.job import cells_of
from narrkit.config.overrides import swept_values
from narrkit.core.errors import unknown
from narrkit.core.storage import digest


@dataclass(frozen=True)
class Plan:
    """One job's overrides, and those of them that tell it from the others."""

    overrides: list[str]
    own: list[str]

    @property
    def label(self) -> str:
        return " ".join(self.own)

    @property
    def folder_name(self) -> str:
        label = ",".join(self.own) or "default"
        safe = re.sub(r"[^\w.=,-]+", "_", label)[:100]
        return safe if safe == label else f"{safe}-{digest(label)[:6]}"


def is_for_launcher(override: str) -> bool:
    return override.lstrip("+~").startswith(("hydra/", "hydra."))


def plans_of(overrides: Sequence[str]) -> list[Plan]:
    """Every combination of `key=a,b`, for each cell of the experiment if it has any."""
    chosen = [override.partition("=")[2] for override in overrides if override.startswith(f"{CELLS}=")]
    given = [one for one in overrides if not is_for_launcher(one) and not one.startswith(f"{CELLS}=")]
    plans = []
    for combination in map(list, product(*map(swept_values, given))):
        varied = [override for override in combination if override not in given]
        cells = _cells(combination, chosen[-1].strip("[]").split(",") if chosen else [])
        plans += [Plan([*combination, *own, "cells=null"], [name, *varied]) for name, own in cells.items()]
        plans += [] if cells else [Plan([*combination, "cells=null"], varied or combination)]
    return plans


def _cells(overrides: Sequence[str], names: Sequence[str]) -> dict[str, list[str]]:
    cells = cells_of(overrides)
    if stray := [name for name in names if name not in cells]:
        raise unknown("cell", stray[0], cells)
    # Whoever sets the very thing that every cell sets wants their own values in the cells' place.
    if not names and any(all(key in _keys(own) for own in cells.values()) for key in _keys(overrides)):
        return {}
    return {name: cells[name] for name in names or cells}


def _keys(overrides: Sequence[str]) -> set[str]:
    return {override.partition("=")[0] for override in overrides}
