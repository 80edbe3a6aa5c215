"""Writes the pairs for a judge outside narrkit, and reads its verdicts."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.columns import MissingColumnError, column_name
from narrkit.documents.tables import Row, Source, read_table
from narrkit.export.output_file import OutputFile
from narrkit.export.tables import as_csv
from narrkit.judging.pairs import OrderedPair
from narrkit.judging.rubric import Rubric
from narrkit.judging.verdicts import Verdict, Verdicts, verdict_in

_HOW_TO_ANSWER = """\
Each row of the sheet has two stories: `story_a` is Story A, and `story_b` is Story B. Judge each row by itself.
Write A or B in each of these columns, and keep the column `id` as it is."""


def write_sheets(folder: Path, pairs: Sequence[OrderedPair], rubric: Rubric) -> None:
    """Two sheets with the same pairs in opposite orders. An id is a hash, so either system comes first at random."""
    if not pairs:
        raise InputError("These runs have no two different stories for any ending, so there is nothing to judge.")
    questions = "".join(f"- `{name}`: {text}\n" for name, text in rubric.questions.items())
    contents = {
        "instructions.md": f"{rubric.directions}\n\n{_HOW_TO_ANSWER}\n\n{questions}".encode(),
        "pairs-1.csv": _sheet([pair for pair in pairs if pair.id < pair.swapped().id], rubric),
        "pairs-2.csv": _sheet([pair for pair in pairs if pair.id > pair.swapped().id], rubric),
    }
    files = {name: OutputFile(folder / name) for name in contents}  # so that a filled-in sheet stops all three
    for name, file in files.items():
        file.save(contents[name])


def _sheet(pairs: Sequence[OrderedPair], rubric: Rubric) -> bytes:
    rows = [{"id": pair.id, **pair._asdict(), **dict.fromkeys(rubric.questions, "")} for pair in pairs]
    return as_csv(rows).encode("utf-8-sig")  # without the byte-order mark, Excel garbles accents


def read_verdicts(sources: Sequence[Source], pairs: Sequence[OrderedPair], rubric: Rubric) -> Verdicts:
    """The verdict on each pair and question. Every pair must have one row, in one of the sources."""
    rows = _rows_by_id(sources, rubric)
    missing = [pair for pair in pairs if pair.id not in rows]
    if missing:
        raise InputError(
            f"{len(missing)} of {len(pairs)} pairs have no row in the verdicts, such as {missing[0].id}. Give "
            "--verdicts for both sheets that were exported from these runs. To skip a pair, leave its cells empty."
        )
    if len(rows) > len(pairs):
        log.warning("%d rows of the verdicts are for other stories, and are left out.", len(rows) - len(pairs))

    verdicts: dict[tuple[str, str], Verdict | None] = {}
    unclear = []
    for pair, question in product(pairs, rubric.questions):
        row = rows[pair.id]
        cell = row.get(column_name(question))
        verdicts[pair.id, question] = verdict_in(cell)
        if verdicts[pair.id, question] is None:
            unclear.append(f'"{cell:.80}" in {row.where}')
    if unclear:
        log.warning("%d of %d verdicts prefer neither story, such as %s.", len(unclear), len(verdicts), unclear[0])
    return verdicts


def _rows_by_id(sources: Sequence[Source], rubric: Rubric) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for source in sources:
        try:
            own = list(read_table(source, ["id", *map(column_name, rubric.questions)]))
        except MissingColumnError as error:
            raise InputError(f"{error} Or give the same --rubric and --question as for --export.") from error
        for row in own:
            earlier = rows.setdefault(row.require("id"), row)
            if earlier is not row:
                raise InputError(
                    f"{earlier.where} and {row.where} both judge {row.get('id')}. Keep one, and count each judge apart."
                )
    return rows
