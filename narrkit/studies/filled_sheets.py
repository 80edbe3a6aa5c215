"""Reads filled-in sheets: who filled in each, what its coded items mean, and who failed the attention checks.

A page gives its rater a random id, and stamps each download with the time. A batch has only names.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.tables import Row, read_table
from narrkit.studies.design import StudyKind
from narrkit.studies.key import Key
from narrkit.studies.responses import CODED_COLUMNS, choice, plain_name, require_one_spelling


@dataclass(frozen=True)
class Response:
    """What a rater answered to one item, and the row that says so."""

    answer: Any
    row: Row


@dataclass(frozen=True)
class FilledSheet:
    """One person's responses to one sheet, by the items' codes."""

    sheet: str
    rater: str
    rater_id: str
    saved: str
    responses: dict[str, Response] = field(default_factory=dict)

    @property
    def person(self) -> str:
        return self.rater_id or self.rater

    @property
    def where(self) -> str:
        return next(iter(self.responses.values())).row.where


def read_filled_sheets(files: Sequence[Path], key: Key, kind: StudyKind) -> list[FilledSheet]:
    """The sheets in the files, in the study's order. Each person gets one unique name."""
    sheets = _latest(_gather(_answered_rows(files), key, kind))
    names = _distinct_names(sheets)
    named = [replace(filled, rater=names[filled.person]) for filled in sheets]
    return sorted(named, key=lambda filled: filled.sheet)


def _answered_rows(files: Sequence[Path]) -> list[Row]:
    answered = []
    blank = 0
    for file in files:
        for row in read_table(file, CODED_COLUMNS):
            if row.get("rater") or row.get("answer"):
                answered.append(row)
            else:
                blank += 1
    if blank:
        log.warning("%d items have no rater and no answer, so they are not scored.", blank)
    require_one_spelling([row for row in answered if not row.get("rater_id")], "rater")
    return answered


def _gather(rows: Sequence[Row], key: Key, kind: StudyKind) -> list[FilledSheet]:
    """The rows as the sheets that they came from. A row that is there twice counts once."""
    downloads: dict[tuple[str, ...], FilledSheet] = {}
    copies: Counter[str] = Counter()
    for row in rows:
        code = row.require("item")
        if code not in key.items:
            raise InputError(f"{row.where} has the item '{code}', which this study lacks. Check --study.")
        origin = (key.items[code].sheet, row.require("rater"), row.get("rater_id"), row.get("saved"))
        filled = downloads.setdefault(origin, FilledSheet(*origin))
        response = Response(choice(row, "answer", kind.answers), row)
        first = filled.responses.setdefault(code, response)
        if first.answer != response.answer:
            raise InputError(
                f"{row.where} is rater {filled.rater}'s second answer to one question, and differs from the first in "
                f"{first.row.where}. Keep one, or give them different names if they are two people."
            )
        if first is not response:
            copies[filled.rater] += 1
    for name, count in copies.items():
        log.warning("%d of %s's answers are there twice, as in a copy of a file. Each counts once.", count, name)
    return list(downloads.values())


def _latest(downloads: Sequence[FilledSheet]) -> list[FilledSheet]:
    """The last download of each sheet by each person, in the order they were saved."""
    latest: dict[tuple[str, str], FilledSheet] = {}
    for filled in sorted(downloads, key=lambda download: download.saved):
        earlier = latest.pop((filled.person, filled.sheet), None)
        if earlier:
            _note_replaced(earlier, filled)
        latest[filled.person, filled.sheet] = filled
    return list(latest.values())


def _note_replaced(earlier: FilledSheet, later: FilledSheet) -> None:
    changed = 0
    for code, response in later.responses.items():
        if code not in earlier.responses or earlier.responses[code].answer != response.answer:
            changed += 1
    note = f"{earlier.rater} downloaded {later.sheet} twice, with {changed} answers changed. Only the later one counts."
    if earlier.rater != later.rater:
        note += f" It is signed {later.rater}. If that is another person, change the rater_id from {later.where} on."
    log.warning("%s", note)


def _distinct_names(sheets: Sequence[FilledSheet]) -> dict[str, str]:
    """Each person's last given name, with their id after it if someone else has that name too."""
    last_sheets = {filled.person: filled for filled in sheets}
    by_name = defaultdict(list)
    for filled in last_sheets.values():
        by_name[plain_name(filled.rater)].append(filled)

    names = {}
    for same_name in by_name.values():
        is_shared = len(same_name) > 1
        for filled in same_name:
            names[filled.person] = f"{filled.rater} ({filled.rater_id or 'no id'})" if is_shared else filled.rater
        if is_shared:
            log.warning(
                "%d raters gave the name %s, and each counts. If they are one person, give their files one rater_id.",
                len(same_name),
                same_name[0].rater,
            )
    return names


def decode(sheets: Sequence[FilledSheet], key: Key, kind: StudyKind) -> list[Row]:
    """The responses in the kind's own columns, in the order asked. A rater's repeats on later sheets are left out."""
    rows = []
    judged = set()
    repeats: Counter[str] = Counter()
    for filled in sheets:
        for code in sorted(filled.responses, key=lambda code: key.items[code].place):
            entry = key.items[code]
            if entry.expected is not None:
                continue
            judgement = (filled.rater, kind.subject(entry.facts))
            if judgement in judged:
                repeats[filled.rater] += 1
                continue
            judged.add(judgement)
            response = filled.responses[code]
            rows.append(Row(response.row.where, {"rater": filled.rater, **kind.decode(entry.facts, response.answer)}))

    for rater, count in Counter(filled.rater for filled in sheets).items():
        if count > 1:
            _note_several_sheets(rater, count, repeats[rater])
    return rows


@dataclass(frozen=True)
class FailedChecks:
    """The raters who failed the items that check them."""

    reasons: dict[str, str]
    advice: str = ""
    """What to do about those who may never have been shown the items."""


def failed_checks(sheets: Sequence[FilledSheet], key: Key, kind: StudyKind) -> FailedChecks:
    """The raters who got a check wrong or have no answer to it."""
    codes_by_page = key.codes_by_page()
    wrong: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for filled in sheets:
        for code in codes_by_page[filled.sheet, _edition_of(filled, key)]:
            expected = key.items[code].expected
            if expected is None:
                continue
            if code not in filled.responses:
                missed[filled.rater] += 1
            elif filled.responses[code].answer != kind.answers[expected.casefold()]:
                missed[filled.rater] += 1
                wrong[filled.rater] += 1

    reasons = {}
    for rater, count in missed.items():
        if wrong[rater]:
            reasons[rater] = f"missed {count} of the {kind.check_name}'s answers"
        else:
            reasons[rater] = f"has no row for {count} of the {kind.check_name}'s questions"
    unchecked = len(missed) - len(wrong)
    if not unchecked:
        return FailedChecks(reasons)
    advice = (
        f"{unchecked} raters have no rows for some or all of the {kind.check_name}, and may never have seen it. "
        "That happens when a crowd platform gives a sheet's rows to different workers. "
        "All the rows with the same `sheet` must go to one worker."
    )
    return FailedChecks(reasons, advice)


def _edition_of(filled: FilledSheet, key: Key) -> int:
    """The edition that has the most of the sheet's items."""
    editions: Counter[int] = Counter()
    for code in filled.responses:
        editions.update(key.items[code].editions)
    return max(editions, key=editions.__getitem__)


def _note_several_sheets(rater: str, sheets: int, repeats: int) -> None:
    note = f"{rater} did {sheets} sheets, and counts as one rater."
    if repeats:
        note += f" {repeats} answers are to questions on an earlier sheet of theirs, and are left out."
    log.warning("%s", note)
