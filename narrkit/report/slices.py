"""The slices of a section. A column that differs between the systems' files gives a slice for each version of it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from narrkit.runs.systems import System


@dataclass
class Slice:
    """A column, with the systems that agree on its value for every item."""

    column: str
    values: dict[str, str]
    """By item id."""
    systems: list[System]
    is_disputed: bool = False
    """Whether other systems have other values in the same column."""

    @property
    def owners(self) -> str:
        return ", ".join(system.name for system in self.systems) if self.is_disputed else ""

    @property
    def groups(self) -> list[str]:
        """The values that its runs have scores for, in order. A column with too many values has none."""
        saved = (system.run.results["slices"].get(self.column, {}) for system in self.systems)
        return _in_natural_order({group for groups in saved for group in groups})


def slices_in(systems: Sequence[System]) -> list[Slice]:
    # A run that was shared without its predictions has the columns of any other run on the same data.
    lines_by_hash = {system.run.data_hash: system.lines[0] for system in systems if system.lines[0]}
    versions: dict[str, list[Slice]] = {}
    for system in systems:
        columns: dict[str, dict[str, str]] = {column: {} for column in system.run.results["slices"]}
        for line in system.lines[0] or lines_by_hash.get(system.run.data_hash, []):
            for column, value in line["slices"].items():
                columns.setdefault(column, {})[line["id"]] = value
        for column, values in columns.items():
            known = versions.setdefault(column, [])
            same = next((one for one in known if one.values == values), None)
            if same:
                same.systems.append(system)
            else:
                known.append(Slice(column, values, [system]))
    slices = []
    for known in versions.values():
        for one in known:
            one.is_disputed = len(known) > 1
            slices.append(one)
    return slices


def _in_natural_order(values: Iterable[str]) -> list[str]:
    """Numbers by their value, and then texts, with "Chapter 9" before "Chapter 10"."""

    def key(value: str) -> tuple[float, list[str | float], str]:
        parts = re.split(r"(\d+(?:\.\d+)?)", value.casefold())
        return _number(value), [float(part) if place % 2 else part for place, part in enumerate(parts)], value

    return sorted(values, key=key)


def _number(text: str) -> float:
    """Infinity if it is no number, so that it comes last."""
    try:
        number = float(text.replace(",", "") if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", text) else text)
    except ValueError:
        return math.inf
    return math.inf if math.isnan(number) else number
