"""Keeps an entropy study's statements in a file, and reads the researcher's corrections to it."""

import random
from collections.abc import Collection, Mapping
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.core.storage import replace_file
from narrkit.documents.tables import TABLE_SUFFIXES, read_table
from narrkit.export.tables import as_csv, as_typed
from narrkit.studies.handouts import BYTE_ORDER_MARK
from narrkit.studies.responses import files_in, plain_name
from narrkit.studies.statements import draft_statements

Statements = dict[str, list[str]]
"""The statements on each story, by the story's code."""

_DRAFTS_FILE = "questions.csv"
_COLUMNS = ("story", "question")
_SPREADSHEET_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers"})


def corrected_statements(stories: Mapping[str, str], folder: Path, rng: random.Random) -> Statements:
    """The statements on the stories, which are given by code. They are drafted if the folder has none yet."""
    drafts = {code: draft_statements(stories[code], rng) for code in sorted(stories)}
    files = question_files(folder)
    for other in files_in(folder):
        if other not in files and other.name != "key.json":
            log.warning("%s was not read. To use it, name it questions.csv or questions.xlsx.", other)
    if not files:
        _write_drafts(drafts, stories, folder / _DRAFTS_FILE)

    # Saving in another format leaves the drafts beside the corrections, and copying a folder can make them the newer.
    if _holds(folder / _DRAFTS_FILE, drafts):
        _note_unread_cells(folder / _DRAFTS_FILE, stories)
        files = [file for file in files if file.name != _DRAFTS_FILE]
    statements = _read_newest(files, stories) if files else drafts
    _note_misplaced_files(folder, stories, statements)
    return statements


def question_files(folder: Path) -> list[Path]:
    """questions.csv and its copies in other formats, oldest first."""
    files = [file for file in _spreadsheets_in(folder) if file.name.lower().startswith("questions.")]
    return sorted(files, key=lambda file: file.stat().st_mtime)


def read_statements(file: Path) -> Statements:
    statements: Statements = {}
    for row in read_table(file, _COLUMNS):
        on_story = statements.setdefault(row.require("story"), [])
        statement = as_typed(row.require("question"))
        if statement in on_story:
            raise InputError(f"{row.where} repeats a question on the same story. Change or delete it.")
        on_story.append(statement)
    return statements


def _spreadsheets_in(folder: Path) -> list[Path]:
    files = files_in(folder) if folder.is_dir() else []
    return [file for file in files if file.suffix.lower() in _SPREADSHEET_SUFFIXES]


def _write_drafts(drafts: Statements, stories: Mapping[str, str], file: Path) -> None:
    rows = []
    for code, statements in drafts.items():
        for statement in statements:
            rows.append({"story": code, "question": statement, "text": stories[code]})
    replace_file(file, BYTE_ORDER_MARK + as_csv(rows))


def _holds(file: Path, statements: Statements) -> bool:
    try:
        return file.is_file() and read_statements(file) == statements
    except InputError:
        return False


def _read_newest(files: list[Path], stories: Mapping[str, str]) -> Statements:
    """The older files are not opened, so one in a format that cannot be read does no harm."""
    *older_files, newest = files
    statements = read_statements(newest)
    _require_same_stories(statements, stories, newest)
    for older in older_files:
        log.warning("%s is not used, because %s was saved later.", older, newest.name)
    log.info("The statements are those of %s.", newest)
    _note_unread_cells(newest, stories)
    return statements


def _require_same_stories(statements: Statements, stories: Mapping[str, str], file: Path) -> None:
    for code in statements:
        if code not in stories:
            raise InputError(f"{file} has a question on '{code}', which this study lacks. Restore the story's code.")
    for code in stories:
        if code not in statements:
            raise InputError(f"{file} has no question on {code}. Add one, or delete the file to draft them all again.")


def _note_unread_cells(file: Path, stories: Mapping[str, str]) -> None:
    """Name each column, other than the two that are read, in which the researcher has typed something."""
    first_rows: dict[str, str] = {}
    for row in read_table(file, _COLUMNS):
        for column, heading in row.headings.items():
            typed = plain_name(as_typed(row.get(column)))
            if typed and column not in _COLUMNS and typed != plain_name(stories[row.get("story")]):
                first_rows.setdefault(heading, row.where)
    for heading, where in first_rows.items():
        note = "%s: what you typed under '%s' is not used. Only corrections under 'question' reach the pages."
        log.warning(note, where, heading)


def _note_misplaced_files(folder: Path, codes: Collection[str], used: Statements) -> None:
    """Name the files of other statements that lie where a spreadsheet program is likely to have saved them."""
    study = folder.parent
    files = [*_spreadsheets_in(study), *_spreadsheets_in(study / "public")]
    for outside in (study.parent, Path()):  # these may hold large files that have nothing to do with the study
        files += [file for file in _spreadsheets_in(outside) if "questions" in file.name.lower()]
    for file in {file.resolve(): file for file in files}.values():
        if file.resolve().parent != folder.resolve() and _is_about(file, codes) and not _holds(file, used):
            note = "%s was not read. To use it, save it in %s as questions.csv or questions.xlsx."
            log.warning(note, file, folder)


def _is_about(file: Path, codes: Collection[str]) -> bool:
    """Whether it has statements on these stories. For a format that cannot be read, its name decides."""
    if file.suffix.lower() not in TABLE_SUFFIXES:
        return file.stem.lower() == "questions"
    try:
        return any(row.get("story") in codes for row in read_table(file, _COLUMNS))
    except InputError:
        return False
