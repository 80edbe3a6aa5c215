"""Scores a study's responses, with its key or from a plain table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.tables import Row, read_table
from narrkit.studies.box_plot import plot_file, save_box_plot
from narrkit.studies.coverage import note_coverage
from narrkit.studies.design import StudyKind
from narrkit.studies.filled_sheets import FailedChecks, decode, failed_checks, read_filled_sheets
from narrkit.studies.key import Key
from narrkit.studies.kinds import study_kind
from narrkit.studies.responses import CODED_COLUMNS, find_tables, require_one_spelling
from narrkit.studies.wordings import in_one_wording, note_edited_batch, note_unbuilt_statements

_CODE = re.compile(r"sheet-\d+-[0-9a-f]{8}")


def score_study(
    kind: str,
    *responses: str | Path,
    study: str | Path | None = None,
    keep_all: bool = False,
    plot: str | Path | None = None,
) -> Any:
    """Score a study's `responses`, which are tables or folders of them. Returns what `--json` prints.

    `study` is the folder that `create_study` wrote, and is needed for responses to its sheets. Raters who fail a check
    are excluded with a warning, unless `keep_all`. `plot` is a file for the box plot of an entropy study.
    """
    method = study_kind(kind)
    if plot and kind != "entropy":
        raise InputError("--plot draws an entropy study only. Leave it out.")
    figure = plot_file(Path(plot)) if plot else None
    files = find_tables(map(Path, responses))

    if study is None:
        rows = _plain_rows(files, method)
        excluded = _excluded_raters(rows, method, FailedChecks({}), keep_all)
        kept = _without(rows, excluded)
    else:
        key = _read_key(Path(study), kind)
        sheets = read_filled_sheets(files, key, method)
        note_edited_batch(sheets, key)
        rows = decode(sheets, key, method)
        excluded = _excluded_raters(rows, method, failed_checks(sheets, key, method), keep_all)
        note_coverage(sheets, key, excluded)
        kept = _without(rows, excluded)
        if kind == "entropy":
            note_unbuilt_statements(Path(study) / "private", key)
            kept = in_one_wording(kept, key)

    scores = method.score(kept)
    for record in scores if isinstance(scores, list) else [scores]:
        record["excluded"] = [{"rater": rater, "reason": reason} for rater, reason in excluded.items()]
    if figure:
        entropies = {record["system"]: list(record["by_story"].values()) for record in scores}
        save_box_plot(entropies, "Entropy Index (lower is better)", figure)
    return scores


def _read_key(folder: Path, kind: str) -> Key:
    key = Key.read(folder)
    if key.design["kind"] != kind:
        raise InputError(f"{folder} is a study of kind {key.design['kind']}, not {kind}. Name that kind.")
    return key


def _plain_rows(files: Sequence[Path], method: StudyKind) -> list[Row]:
    rows: list[Row] = []
    for file in files:
        try:
            rows += read_table(file, method.columns)
        except InputError:
            if _has_codes(file):
                raise InputError(
                    f"{file} holds answers to a study's sheets, which only its key can decode. "
                    "Add --study DIR, the folder that `narrkit study create` wrote."
                ) from None
            raise
    require_one_spelling(rows, "rater")
    return rows


def _has_codes(file: Path) -> bool:
    try:
        first_row = next(read_table(file, CODED_COLUMNS))
    except InputError:
        return False
    return bool(_CODE.fullmatch(first_row.get("item")))


def _excluded_raters(rows: Sequence[Row], method: StudyKind, failed: FailedChecks, keep_all: bool) -> dict[str, str]:
    """Check the rows, and give the raters to exclude, each with the reason."""
    if not rows:
        raise InputError("There are no responses to score. Give the raters' files, or their folder.")
    method.check_rows(rows)
    if keep_all:
        return {}
    excluded = {**method.careless_raters(rows), **failed.reasons}
    for rater, reason in excluded.items():
        log.warning("Rater %s is excluded: %s.", rater, reason)
    if all(row.get("rater") in excluded for row in rows):
        causes = ["Every rater is excluded.", failed.advice, "Add --keep-all to score them anyway."]
        raise InputError(" ".join(filter(None, causes)))
    if failed.advice:
        log.warning("%s --keep-all scores every rater, with no check.", failed.advice)
    return excluded


def _without(rows: Sequence[Row], excluded: Mapping[str, str]) -> list[Row]:
    return [row for row in rows if row.get("rater") not in excluded]
