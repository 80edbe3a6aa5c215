"""The `judge` command: pairs the runs' stories, gets a verdict on each pair in both orders, and counts them."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from narrkit.config.job import Job
from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.datasets.loading import as_source
from narrkit.documents.tables import Source
from narrkit.judging.folder import judge_into
from narrkit.judging.pairs import contests_between, pairs_to_judge
from narrkit.judging.preferences import Preferences, count_preferences
from narrkit.judging.rubric import Rubric
from narrkit.judging.sheets import read_verdicts, write_sheets
from narrkit.models.preflight import ready
from narrkit.runs.evaluate import new_folder
from narrkit.runs.folder import Run, open_runs
from narrkit.runs.provenance import models_named_in


def judge(
    *runs_and_overrides: Run | str | Path,
    rubric: str | Path | None = None,
    questions: str | Sequence[str] = (),
    verdicts: Any = None,
    out: str | Path | None = None,
    **settings: object,
) -> Preferences:
    """Have a model choose between the stories of every two runs, in both orders, and count the wins and ties.

    `model` names the judge, and its replies are kept in `out` (by default, under `runs/`). It is asked the EDGAR
    paper's five questions, unless there is a `rubric` file or other `questions`. In place of a model, `verdicts` is a
    table, or a list of paths, with an outside judge's answers to the sheets of `export_pairs`.
    """
    overrides = [str(word) for word in runs_and_overrides if is_override(word)]
    runs = open_runs(word for word in runs_and_overrides if not is_override(word))
    contests = contests_between(runs)
    asked = Rubric.of(rubric, questions)
    if verdicts is not None:
        if overrides or settings or out:
            raise InputError("With --verdicts no model is asked. Leave out --out, and settings such as model=.")
        return count_preferences(contests, asked, read_verdicts(_sources(verdicts), pairs_to_judge(contests), asked))

    job = Job.compose("judge", overrides, settings)
    model = job.components["judge"].model
    if not model.id:
        raise InputError(
            "There is no default judge, since a small model may judge no better than chance. Name one, as in "
            "model=NAME or backend=openai model.id=NAME. For a judge outside narrkit, use --export and --verdicts."
        )
    for run in runs:
        if any(own["id"] == model.id for own in models_named_in(run.settings["generator"], run.results["provenance"])):
            log.warning("%s helped to write the stories of %s, so it may favour them.", model.id, run.path)
    return judge_into(Path(out) if out else new_folder("judged"), ready(job), contests, asked)


def export_pairs(
    *runs: Run | str | Path, out: str | Path, rubric: str | Path | None = None, questions: str | Sequence[str] = ()
) -> Path:
    """Write the blind, shuffled pairs of every two runs for a judge outside narrkit, and return the folder.

    `pairs-1.csv` and `pairs-2.csv` have them in opposite orders. Once filled in, they are the `verdicts` of `judge`.
    """
    pairs = pairs_to_judge(contests_between(open_runs(runs)))
    write_sheets(Path(out), pairs, Rubric.of(rubric, questions))
    return Path(out)


def is_override(word: object) -> bool:
    """The folder of a sweep's job has a `=` in its name too."""
    return isinstance(word, str) and "=" in word and not Path(word).is_dir()


def _sources(verdicts: object) -> list[Source]:
    if isinstance(verdicts, list | tuple) and all(isinstance(path, str | PathLike) for path in verdicts):
        return list(map(Path, verdicts))
    return [as_source(verdicts)]
