"""Finds each system's story for an ending. Stories written elsewhere have their own ids, so the words decide."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.runs.folder import Line
from narrkit.studies.design import HUMAN, Design
from narrkit.studies.responses import plain_name

Slot = tuple[str, int]
"""An ending, and which of a system's stories for it is meant: the first, the second, and so on."""


@dataclass(frozen=True)
class SharedEnding:
    """An ending for which every system has a story."""

    id: str
    """Its id in the first run."""
    stories: dict[str, str]


def require_shared_endings(design: Design) -> None:
    """Raise an InputError if there is no pair to rate, and count the stories that have no partner."""
    matched = len(_matched_lines(design))
    if not matched:
        raise InputError(
            f"No ending has a story from each of {', '.join(design.systems)}, so there are no pairs. "
            "Generate the stories from the same endings, word for word."
        )
    totals = {HUMAN: len(design.human_stories)} | {system: run.results["n"] for system, run in design.runs.items()}
    for system, total in totals.items():
        if total > matched:
            note = "%d of %s's %d stories are left out, since another system has no story with their ending."
            log.warning(note, total - matched, system, total)
    if not shared_endings(design):
        raise InputError("Every item failed in one run or another, so there is nothing to rate. Run them again.")


def shared_endings(design: Design) -> list[SharedEnding]:
    """The endings that every system has and none failed on, in the first run's order."""
    first_system = design.systems[0]
    succeeded = design.outputs
    shared = []
    for lines in _matched_lines(design):
        if all(lines[system]["id"] in ids for system, ids in succeeded.items()):
            stories = {system: line["text"] for system, line in lines.items()}
            shared.append(SharedEnding(lines[first_system]["id"], stories))
    return shared


def _matched_lines(design: Design) -> list[dict[str, Line]]:
    """For each ending that every system has, each system's line."""
    by_system = {system: _by_slot(run.predictions()) for system, run in design.runs.items()}
    first = by_system[design.systems[0]]
    if design.human_stories:
        by_system[HUMAN] = _by_slot(_human_lines(design.human_stories, {ending for ending, _ in first}))
    slots = [slot for slot in first if all(slot in lines for lines in by_system.values())]
    return [{system: lines[slot] for system, lines in by_system.items()} for slot in slots]


def _by_slot(lines: Sequence[Line]) -> dict[Slot, Line]:
    """The lines in their own order. Those with one ending are numbered by id, so that equal ids stay together."""
    seen: Counter[str] = Counter()
    slots = {}
    for line in sorted(lines, key=lambda line: line["id"]):
        ending = plain_name(line["ending"])
        slots[line["id"]] = (ending, seen[ending])
        seen[ending] += 1
    return {slots[line["id"]]: line for line in lines}


def _human_lines(stories: Iterable[str], endings: set[str]) -> list[Line]:
    """The stories that close with one of the endings, each with the longest that it does."""
    lines = []
    for number, story in enumerate(stories, start=1):
        words = plain_name(story).split()
        tails = (" ".join(words[start:]) for start in range(len(words)))
        ending = next((tail for tail in tails if tail in endings), None)
        if ending:
            lines.append({"id": str(number), "ending": ending, "text": story})
    return lines
