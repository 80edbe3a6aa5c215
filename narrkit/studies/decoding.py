"""Turns filled-in sheets into a table that names the systems, and finds the raters who failed the checks."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from narrkit.core.progress import log
from narrkit.documents.tables import Row
from narrkit.studies.design import StudyKind
from narrkit.studies.key import Key
from narrkit.studies.raters import FilledSheet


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


def failed_checks(sheets: Sequence[FilledSheet], key: Key, kind: StudyKind) -> dict[str, str]:
    """The raters who got a check wrong or skipped it, each with the reason."""
    checks: dict[tuple[str, int], dict[str, object]] = defaultdict(dict)
    for code, entry in key.items.items():
        if entry.expected is not None:
            for edition in entry.editions:
                checks[entry.sheet, edition][code] = kind.answers[entry.expected.casefold()]

    missed: Counter[str] = Counter()
    for filled in sheets:
        for code, expected in checks[filled.sheet, _edition_of(filled, key)].items():
            if code not in filled.responses or filled.responses[code].answer != expected:
                missed[filled.rater] += 1
    return {rater: f"missed {count} of the {kind.check_name}'s answers" for rater, count in missed.items()}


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
