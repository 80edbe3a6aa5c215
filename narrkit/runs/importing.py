"""Makes a run of another system's answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from narrkit.config.job import Job
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Reader
from narrkit.core.progress import log
from narrkit.core.records import Answer, Question
from narrkit.core.storage import as_lines, digest
from narrkit.datasets.loading import split_to_evaluate, usual_evaluators
from narrkit.datasets.table.dataset import Table
from narrkit.documents.columns import MissingColumnError
from narrkit.documents.tables import Source
from narrkit.qa.multiple_choice import as_options
from narrkit.runs.evaluate import chosen_among, loaded_items, new_folder, require_unique_ids
from narrkit.runs.execute import execute, recorded_warnings
from narrkit.runs.folder import Run
from narrkit.runs.matching import match, read_answers
from narrkit.runs.specification import specify
from narrkit.runs.tasks import Answering, answer_line


@dataclass
class Imported(Reader):
    """Replays the answers that another system saved in a file."""

    file: str
    answers: dict[str, str] = field(init=False, default_factory=dict)

    def signature(self) -> str:
        return f"{self.file}@{digest(as_lines([self.answers]))[:8]}"

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return as_options(questions, [self.answers[question.id] for question in questions])


def import_answers(
    job: Job,
    answers: Source,
    data: Source | None,
    *,
    column: str | None,
    split: str | None,
    limit: int | None,
    sample: int | None,
    out: str | Path | None,
) -> Run:
    """The scored run. With no `data`, the questions are read from the same place as the answers."""
    dataset = job.components["dataset"]
    with recorded_warnings() as warnings:
        source = data or answers
        split = split_to_evaluate(dataset, source, split)
        if data is None and isinstance(dataset, Table):
            every_question, texts = _from_one_table(dataset, answers, column, split)
            questions = chosen_among(every_question, limit, sample)
        else:
            every_question = loaded_items(dataset, source, split, Question)
            questions = chosen_among(every_question, limit, sample)
            texts = match(read_answers(answers, column), questions, every_question)
        if not any(question.references for question in questions):
            raise InputError(f"{source} has no reference answers. Add an answer column, or give --data that has.")
        reader = _reader_of(answers, {question.id: texts[question.id] for question in questions})
    job = job.with_default_evaluators(usual_evaluators(dataset, questions))
    job = replace(job, components={"reader": reader, "dataset": dataset})
    origin = {"path": str(source), "split": split, "limit": limit, "sample": sample}
    lines = list(map(answer_line, questions, reader.answer(questions)))
    wanted = specify(job, Answering(), questions, origin)
    return execute(wanted, Path(out) if out else new_folder("scored"), lines, warnings=warnings)


def _reader_of(source: Source, answers: dict[str, str]) -> Imported:
    reader = Imported(source.name)
    reader.answers = answers
    empty = sum(not text.strip() for text in answers.values())
    if empty:
        log.warning("%d of the %d answers in %s are empty, and are scored as such.", empty, len(answers), source)
    return reader


def _from_one_table(
    table: Table, source: Source, column: str | None, split: str | None
) -> tuple[list[Question], dict[str, str]]:
    """The questions of a table that also has the answers, and those answers by id."""
    if column:
        table = replace(table, columns=table.columns | {"prediction": column})
    try:
        rows = table.answered(source, split)
    except InputError as error:
        if isinstance(error.__cause__, MissingColumnError):
            raise InputError(f"{error} If the questions are in another file, add --data.") from error
        raise
    questions = [row.question for row in rows]
    require_unique_ids(questions, source)
    return questions, {row.question.id: row.prediction for row in rows}
