"""Tells the researcher how many of a study's sheets are in, and which to hand out again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from narrkit.core.progress import log
from narrkit.studies.filled_sheets import FilledSheet
from narrkit.studies.key import Key


def note_coverage(sheets: Sequence[FilledSheet], key: Key, excluded: Collection[str]) -> None:
    returned = {filled.sheet for filled in sheets}
    counted: dict[str, set[str]] = defaultdict(set)
    for filled in sheets:
        if filled.rater not in excluded:
            counted[filled.sheet].update(filled.responses)
    whole = {sheet for (sheet, _), codes in key.codes_by_page().items() if codes <= counted.get(sheet, set())}

    made = key.sheets
    summary = f"{len(whole)} of the study's {len(made)} sheets are complete."
    gaps = {
        "Missing": set(made) - returned,
        "Partly answered": counted.keys() - whole,
        "Answered only by excluded raters": returned - counted.keys(),
    }
    details = [f"{label}: {as_ranges(names, made)}." for label, names in gaps.items() if names]
    if details:
        log.warning("%s %s", summary, " ".join(details))
    else:
        log.info("%s", summary)


def as_ranges(names: Collection[str], made: Sequence[str]) -> str:
    """The names in the study's order, with three or more neighbours as "sheet-001 to sheet-003"."""
    ranges = []
    for is_named, group in groupby(made, key=names.__contains__):
        neighbours = list(group)
        if is_named:
            ranges += neighbours if len(neighbours) < 3 else [f"{neighbours[0]} to {neighbours[-1]}"]
    return ", ".join(ranges)
