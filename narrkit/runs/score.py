"""Scores saved answers with no reader: a run's again, or another system's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from narrkit.config.job import Job
from narrkit.config.overrides import key_of
from narrkit.core.errors import InputError, require_data
from narrkit.datasets.loading import as_source
from narrkit.runs.folder import Run
from narrkit.runs.importing import import_answers
from narrkit.runs.rescoring import score_again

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
        overrides = (run, *overrides)
        run = None
    if run is not None and predictions is None:
        if data is not None or column or split or limit or sample:
            raise InputError(
                "A run is scored on its own items. Leave out --data, --column, --split, --limit, --sample."
            )
        return score_again(run, _compose(overrides, settings, _FOR_A_RUN), out)
    if predictions is None or run is not None:
        raise InputError("Give either a run's folder, or another system's answers with --predictions.")
    job = _compose(overrides, settings, _FOR_A_FILE)
    answers = as_source(predictions)
    if isinstance(answers, Path):
        require_data(answers)
    questions = None if data is None else as_source(data)
    return import_answers(job, answers, questions, column=column, split=split, limit=limit, sample=sample, out=out)


def _compose(overrides: Sequence[str], settings: Mapping[str, object], allowed: Sequence[str]) -> Job:
    for override in (*overrides, *settings):
        key = key_of(override)
        if key.partition(".")[0] not in allowed:
            raise InputError(
                f"{key} has no effect here, as the answers are already made. Set only the evaluators, "
                "as in evaluator=judge evaluator.judge.model=NAME."
            )
    return Job.compose("eval", overrides, settings)
