"""The `score` command: scores a run's saved answers or stories again, or another system's, and makes no new ones."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from narrkit.config.job import Job
from narrkit.config.migration import migrate_config, replace_removed
from narrkit.config.overrides import key_of
from narrkit.core.errors import InputError, require_data
from narrkit.core.interfaces import Dataset
from narrkit.core.storage import as_lines, digest
from narrkit.datasets.loading import as_source, can_download, make_available, source_for
from narrkit.datasets.recognition import compose_for
from narrkit.datasets.rocstories import is_corpus
from narrkit.documents.tables import Source
from narrkit.models.preflight import ready
from narrkit.runs.evaluate import new_folder, require_own_servers
from narrkit.runs.execute import execute
from narrkit.runs.folder import Line, Run, is_sweep, open_runs
from narrkit.runs.importing import import_answers
from narrkit.runs.importing_stories import are_stories, import_stories
from narrkit.runs.provenance import Provenance, models_named_in, provenance_of
from narrkit.runs.specification import Specification
from narrkit.runs.tasks import task_of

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
    """Score a run's saved answers again, or another system's `predictions`, and return a new Run saved in `out`.

    A sweep's folder gives a list of Runs. `predictions` is a table with the questions and their references, or with
    only the answers to the questions in `data`, or in the benchmark that `dataset` names. `column` is the heading of
    the answers, if it is an unusual one. A table of stories has the columns `ending` and `prediction`. ROCStories' own
    files, as `predictions`, give the run of people's stories.
    """
    if isinstance(run, str) and predictions is not None and "=" in run:  # there is no run, so it is an override
        overrides = (run, *overrides)
        run = None
    if run is not None and predictions is None:
        if data is not None or column or split or limit or sample:
            raise InputError(
                "A run is scored on its own items. Leave out --data, --column, --split, --limit, --sample."
            )
        _require_allowed(overrides, settings, _FOR_A_RUN)
        return _score_again(run, compose_for(None, overrides, settings), out)
    if predictions is None or run is not None:
        raise InputError("Give either a run's folder, or another system's answers or stories with --predictions.")
    _require_allowed(overrides, settings, _FOR_A_FILE)
    answers = as_source(predictions)
    if isinstance(answers, Path):
        require_data(answers)
    if are_stories(answers, data, overrides, settings):
        job = compose_for(
            answers if data is None and is_corpus(answers) else data, overrides, settings, "eval-generator"
        )
        return import_stories(job, answers, data, column=column, split=split, limit=limit, sample=sample, out=out)
    job = compose_for(data, overrides, settings)
    questions = _questions_for(answers, job.components["dataset"], data, split)
    return import_answers(job, answers, questions, column=column, split=split, limit=limit, sample=sample, out=out)


def _questions_for(answers: Source, dataset: Dataset, data: object, split: str | None) -> Source | None:
    """Where the questions are, or None if they are with the answers."""
    if data is None and not can_download(dataset):
        return None
    if data is None and isinstance(answers, Path):
        with suppress(InputError):  # TellMeWhy's published answers are in the benchmark's own layout
            make_available(dataset, answers, split)
            return None
    return source_for(dataset, data)


def _require_allowed(overrides: Sequence[str], settings: Mapping[str, object], allowed: Sequence[str]) -> None:
    for override in (*overrides, *settings):
        key = key_of(override)
        if key.partition(".")[0] not in allowed:
            raise InputError(
                f"{key} has no effect here, as the answers are already made. Set only the evaluators, "
                "as in evaluator=judge evaluator.judge.model=NAME."
            )


def _score_again(given: Run | str | Path, job: Job, out: str | Path | None) -> Run | list[Run]:
    """A new run with the job's evaluators, or one for each run of a sweep."""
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
    if any(line["passage_id"] not in passages for line in lines if "passage_id" in line):
        raise InputError(f"{run.path}/passages.jsonl lacks some of the run's passages. Copy the whole folder.")
    items = [task.item(line, passages) for line in lines]
    predicting = {key: node for key, node in config.items() if key != "evaluator"}
    provenance = _with_scoring(run.results["provenance"], predicting, provenance_of(job, []), lines)
    wanted = Specification(job, task, items, predicting | job.config(), provenance)
    return execute(wanted, out or new_folder("scored"), lines, run.results["seconds"], run.results.get("warnings", ()))


def _scoring_job(run: Run, config: Mapping[str, Any], chosen: Job) -> Job:
    """A job of evaluators alone: those that were chosen, or else the run's own."""
    if chosen.names_evaluators:
        return Job({}, chosen.evaluators, config["seed"])
    own = replace_removed({"evaluator": config.get("evaluator", {}), "seed": config["seed"]})
    if not own["evaluator"]:
        raise InputError(f"{run.path} has no evaluators of its own. Name some, as in evaluator=NAME.")
    job = Job.from_config(own, {})
    require_own_servers(job, run.path / "config.yaml")
    return job


def _with_scoring(
    stored: Provenance, predicting: dict[str, Any], scoring: Provenance, lines: Sequence[Line]
) -> Provenance:
    """A run's provenance, with the entries on its evaluators replaced by those on the new ones."""
    unscored = [line | {"scores": None, "statistics": None} for line in lines]
    return stored | {
        "plugins": stored["plugins"] | scoring["plugins"],
        "models": models_named_in(predicting, stored) + scoring["models"],
        "protocols": scoring["protocols"],
        "scoring_versions": scoring["versions"],
        "predictions_hash": digest(as_lines(unscored)),
    }
