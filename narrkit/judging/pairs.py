"""Pairs the stories that two runs wrote for the same ending."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.core.storage import digest
from narrkit.evaluators.judge import on_one_line
from narrkit.runs.folder import Line, Run, labels_of


class OrderedPair(NamedTuple):
    """Two stories in the order that a judge sees them."""

    story_a: str
    story_b: str

    @property
    def id(self) -> str:
        """It depends on the texts alone, so it reveals no system. A spreadsheet could take a bare hash for a number."""
        return f"pair-{digest(json.dumps(self))}"

    def swapped(self) -> "OrderedPair":
        return OrderedPair(self.story_b, self.story_a)


@dataclass(frozen=True)
class Item:
    """An ending, by its id in the first run. `pair` has that run's story first, and is None if either run failed."""

    id: str
    ending: str
    pair: OrderedPair | None


@dataclass(frozen=True)
class Contest:
    a: Run
    b: Run
    items: list[Item]


def contests_between(runs: Sequence[Run]) -> list[Contest]:
    """One for every two runs."""
    if len(runs) < 2:
        raise InputError("Judging needs the runs of at least two generators. Give their folders, or a sweep's.")
    labels_of(runs)  # it refuses a run that is given twice
    for run in runs:
        if run.results["kind"] != "generator":
            raise InputError(
                f"{run.path} holds answers, not stories. Score those with `narrkit score evaluator=judge`."
            )
        if run.failed:
            log.warning("%d of %s's %d items failed, so they are not judged.", run.failed, run.path, run.results["n"])
    return [_contest(a, b) for a, b in combinations(runs, 2)]


def pairs_to_judge(contests: Sequence[Contest]) -> list[OrderedPair]:
    """Each pair once, in both orders. Two identical stories are a tie, so they need no judge."""
    pairs = set()
    for contest in contests:
        for item in contest.items:
            if item.pair and item.pair.story_a != item.pair.story_b:
                pairs |= {item.pair, item.pair.swapped()}
    return sorted(pairs, key=lambda pair: pair.id)  # which shuffles them


def _contest(a: Run, b: Run) -> Contest:
    lines_a, lines_b = _lines_by_ending(a), _lines_by_ending(b)
    unpaired = sorted(lines_a.keys() ^ lines_b.keys())
    if unpaired:
        raise InputError(
            f"{a.path} ({len(lines_a)} stories) and {b.path} ({len(lines_b)}) are not on the same endings: "
            f'{len(unpaired)} have no partner, such as "{unpaired[0][0]:.60}". '
            "Make both with the same --data, --split, --sample and --limit."
        )
    items = []
    for (ending, repeat), line_a in lines_a.items():
        line_b = lines_b[ending, repeat]
        has_failed = "error" in line_a or "error" in line_b
        pair = None if has_failed else OrderedPair(on_one_line(line_a["text"]), on_one_line(line_b["text"]))
        items.append(Item(line_a["id"], ending, pair))
    return Contest(a, b, items)


def _lines_by_ending(run: Run) -> dict[tuple[str, int], Line]:
    """Ids differ between datasets, so a story goes by its ending, and by how often that has come up."""
    lines = {}
    repeats: Counter[str] = Counter()
    for line in run.predictions():
        ending = on_one_line(line["ending"])
        repeats[ending] += 1
        lines[ending, repeats[ending]] = line
    return lines
