"""Scores saved answers with no reader: a run's again, or another system's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from narrkit.config.job import Job
from narrkit.core.errors import InputError, require_data
from narrkit.core.interfaces import Reader
from narrkit.core.progress import log
from narrkit.core.records import Answer, Question
from narrkit.core.storage import as_lines, digest
from narrkit.datasets.loading import as_source, split_to_evaluate, usual_evaluators
from narrkit.datasets.table import Table
from narrkit.documents.headers import MissingColumnError
from narrkit.documents.tables import Source
from narrkit.models.ready import ready
from narrkit.qa.choices import as_option
from narrkit.runs.evaluate import chosen_among, loaded_items, new_folder, require_own_servers, require_unique_ids
from narrkit.runs.execute import execute
from narrkit.runs.folder import Line, Run, is_sweep, open_runs
from narrkit.runs.matching import match, read_answers
from narrkit.runs.migration import migrate_config
from narrkit.runs.provenance import Provenance, models_named_in, provenance_of
from narrkit.runs.specification import Specification, specify
from narrkit.runs.tasks import Answering, answer_line, task_of

_FOR_A_RUN = ("evaluator", "config_dir")
_FOR_A_FILE = (*_FOR_A_RUN, "dataset", "columns", "seed")


def score(
    run: Run | str | Path | None = None,
    *overrides: str,
    predictions: Any = None,
    data: Any = None,
    column: str | None = None,
    split: str | None = None,
    limit: int | None = None,
    sample: int | None = None,
    out: str | Path | None = None,
    **settings: object,
) -> Any:
    """Score a run's saved answers again, or another system's `predictions`, into a new Run in `out`.

    A sweep's folder gives a list of Runs. `predictions` is a table with the questions and their references, or with
    only the answers to the questions in `data`. `column` is the heading of the answers, if it is an unusual one.
    """
    if isinstance(run, str) and predictions is not None and "=" in run:  # there is no run, so it is an override
        run, overrides = None, (run, *overrides)
    if run is not None and predictions is None:
        if data is not None or column or split or limit or sample:
            raise InputError(
                "A run is scored on its own items. Leave out --data, --column, --split, --limit, --sample."
            )
        return _score_runs(run, _compose(overrides, settings, _FOR_A_RUN), out)
    if predictions is None or run is not None:
        raise InputError("Give either a run's folder, or another system's answers with --predictions.")
    job = _compose(overrides, settings, _FOR_A_FILE)
    answers = as_source(predictions)
    source = answers if data is None else as_source(data)
    if isinstance(answers, Path):
        require_data(answers)
    dataset = job.components["dataset"]
    split = split_to_evaluate(dataset, source, split)
    if data is None and isinstance(dataset, Table):
        questions, texts = _from_one_table(dataset, answers, column, split)
        questions = chosen_among(questions, limit, sample)
    else:
        every_question = loaded_items(dataset, source, split, Question)
        questions = chosen_among(every_question, limit, sample)
        texts = match(read_answers(answers, column), questions, every_question)
    name = answers.name if isinstance(answers, Path) else str(answers)
    origin = {"path": str(source), "split": split, "limit": limit, "sample": sample}
    reader = Imported(name)
    reader.answers = {question.id: texts[question.id] for question in questions}
    return _score_answers(job, reader, questions, origin, out)


def _compose(overrides: Sequence[str], settings: Mapping[str, object], allowed: Sequence[str]) -> Job:
    for override in (*overrides, *settings):
        key = override.lstrip("+~").partition("=")[0]
        if key.partition(".")[0] not in allowed:
            raise InputError(
                f"{key} has no effect here, as the answers are already made. Set only the evaluators, "
                "as in evaluator=judge evaluator.judge.model=NAME."
            )
    return Job.compose("eval", overrides, settings)


# A run's own answers


def _score_runs(given: Run | str | Path, job: Job, out: str | Path | None) -> Run | list[Run]:
    if not is_sweep(given):
        return _score_run(given if isinstance(given, Run) else Run(given), job, Path(out) if out else None)
    runs = open_runs([given])
    folder = Path(out) if out else new_folder("scored")
    return [_score_run(run, job, folder / run.path.relative_to(str(given))) for run in runs]


def _score_run(run: Run, chosen: Job, out: Path | None) -> Run:
    lines = run.predictions()
    if len(lines) != run.results["n"]:  # one that failed only in scoring has them all
        run.require_complete()
    config = migrate_config(run.config())
    job = ready(_scoring_job(run, config, chosen))
    task = task_of(config)
    passages = run.passages()
    items = [task.item(line, passages) for line in lines]
    predicting = {key: node for key, node in config.items() if key != "evaluator"}
    provenance = _with_scoring(run.results["provenance"], predicting, provenance_of(job, []), lines)
    wanted = Specification(job, task, items, predicting | job.config(), provenance)
    return execute(wanted, out or new_folder("scored"), lines, run.results["seconds"])


def _scoring_job(run: Run, config: Mapping[str, Any], chosen: Job) -> Job:
    """A job of evaluators alone: those that were chosen, or else the run's own."""
    if chosen.names_evaluators:
        return Job({}, chosen.evaluators, config["seed"])
    if not config.get("evaluator"):
        raise InputError(f"{run.path} has no evaluators of its own. Name some, as in evaluator=NAME.")
    job = Job.from_config({"evaluator": config["evaluator"], "seed": config["seed"]}, {})
    require_own_servers(job, run.path / "config.yaml")
    return job


def _with_scoring(
    stored: Provenance, predicting: dict[str, Any], scoring: Provenance, lines: Sequence[Line]
) -> Provenance:
    """A run's provenance, with the new evaluators' in the place of its own evaluators'."""
    unscored = [line | {"scores": None, "statistics": None} for line in lines]
    return stored | {
        "plugins": stored["plugins"] | scoring["plugins"],
        "models": models_named_in(predicting, stored) + scoring["models"],
        "protocols": scoring["protocols"],
        "scoring_versions": scoring["versions"],
        "predictions_hash": digest(as_lines(unscored)),
    }


# Another system's answers


@dataclass
class Imported(Reader):
    """Stands for the system whose answers were read from a file."""

    file: str
    answers: dict[str, str] = field(init=False, default_factory=dict)

    def signature(self) -> str:
        return f"{self.file}@{digest(as_lines([self.answers]))[:8]}"

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return [as_option(question, Answer(self.answers[question.id])) for question in questions]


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


def _score_answers(
    job: Job, reader: Imported, questions: Sequence[Question], origin: Mapping[str, Any], out: str | Path | None
) -> Run:
    if not any(question.references for question in questions):
        raise InputError(f"{origin['path']} has no reference answers. Add an answer column, or give --data that has.")
    empty = sum(not text.strip() for text in reader.answers.values())
    if empty:
        log.warning("%d of the %d answers in %s are empty, and are scored as such.", empty, len(questions), reader.file)
    dataset = job.components["dataset"]
    job = job.with_default_evaluators(usual_evaluators(dataset, questions))
    job = replace(job, components={"reader": reader, "dataset": dataset})
    lines = list(map(answer_line, questions, reader.answer(questions)))
    wanted = specify(job, Answering(), questions, origin)
    return execute(wanted, Path(out) if out else new_folder("scored"), lines)
