"""Keeps answers tied to the words that raters saw, when statements were changed after the pages went out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.core.storage import digest
from narrkit.documents.tables import Row
from narrkit.export.tables import as_typed
from narrkit.studies.corrections import question_files, read_statements
from narrkit.studies.filled_sheets import FilledSheet
from narrkit.studies.key import Key
from narrkit.studies.responses import grouped

_MAX_QUOTED = 3

Wording = set[str]
"""The hashes of the statements on one story in one edition."""


def in_one_wording(rows: Sequence[Row], key: Key) -> list[Row]:
    """Keep, for each story, only the answers to the wording that most raters saw.

    Otherwise each wording would be a separate question with few raters, which biases the entropy down.
    """
    wordings = _wordings_by_story(key)
    kept: list[Row] = []
    left_out: list[Row] = []
    outdated: list[Row] = []
    for system, system_rows in grouped(rows, "system").items():
        for story, story_rows in grouped(system_rows, "story").items():
            editions = wordings[system, story]
            scored = _questions_to_score(story_rows, editions)
            for row in story_rows:
                if row.get("question") not in scored:
                    left_out.append(row)
                    continue
                kept.append(row)
                if row.get("question") not in editions[-1]:
                    outdated.append(row)

    if outdated:
        log.warning(
            "%d answers are to statements that have been changed since, and are scored as the raters saw them: %s",
            len(outdated),
            _quoted(_statements_of(outdated, key)),
        )
    if left_out:
        log.warning(
            "Raters saw different wordings. %d answers are left out, as too few raters saw their wording: %s",
            len(left_out),
            _quoted(_statements_of(left_out, key)),
        )
    if not kept:
        raise InputError("No two raters saw the same statement, so there is no entropy. Collect more responses.")
    return kept


def note_unbuilt_statements(private_folder: Path, key: Key) -> None:
    """Name the statements that were written into the researcher's file, but never reached a page."""
    built = {entry.facts.get("question") for entry in key.items.values()}
    files = question_files(private_folder)
    for file in files:
        try:
            statements = read_statements(file)
        except InputError as error:
            if file == files[-1]:  # an older one is a leftover
                log.warning("The statements could not be checked against the pages. %s", error)
            continue
        unbuilt = []
        for on_story in statements.values():
            unbuilt += [statement for statement in on_story if digest(statement) not in built]
        if unbuilt:
            log.warning("%s has statements that are on no page, so no rater answered them: %s", file, _quoted(unbuilt))


def note_edited_batch(sheets: Sequence[FilledSheet], key: Key) -> None:
    """Name the questions that a batch words in another way than the study does."""
    edited = []
    for filled in sheets:
        for code, response in filled.responses.items():
            if key.items[code].is_reworded_in(response.row):
                edited.append(as_typed(response.row.get("question")))
    if edited:
        log.warning(
            "%d answers are to questions that were reworded in the batch, and are scored as answers to the study's "
            "own wording. Delete their rows if the meaning differs: %s",
            len(edited),
            _quoted(edited),
        )


def _wordings_by_story(key: Key) -> dict[tuple[str, str], list[Wording]]:
    """For each system and story, its wording in each edition."""
    edition_count = key.latest_edition
    wordings: dict[tuple[str, str], list[Wording]] = defaultdict(lambda: [set() for _ in range(edition_count)])
    for entry in key.items.values():
        if entry.expected is None:
            for edition in entry.editions:
                wordings[entry.facts["system"], entry.facts["story"]][edition - 1].add(entry.facts["question"])
    return wordings


def _questions_to_score(rows: Sequence[Row], editions: Sequence[Wording]) -> Wording:
    """The latest wording among those with the most answers, without any changed statement that one rater saw."""
    raters = Counter(row.get("question") for row in rows)
    most_answered = max(reversed(editions), key=lambda wording: sum(raters[question] for question in wording))
    if len(grouped(rows, "rater")) == 1:
        return most_answered
    unchanged = set.intersection(*editions)
    return {question for question in most_answered if question in unchanged or raters[question] > 1}


def _statements_of(rows: Sequence[Row], key: Key) -> list[str]:
    prompts = {entry.facts.get("question"): entry.prompt for entry in key.items.values() if entry.prompt}
    return [prompts.get(row.get("question"), f"one on story {row.get('story')} of {row.get('system')}") for row in rows]


def _quoted(statements: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(statements))
    quoted = ", ".join(f'"{statement}"' for statement in distinct[:_MAX_QUOTED])
    return f"{quoted} and {len(distinct) - _MAX_QUOTED} more." if len(distinct) > _MAX_QUOTED else quoted
