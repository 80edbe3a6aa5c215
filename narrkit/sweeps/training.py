"""Prepares, trains and evaluates: one model, or one for each combination of some settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from narrkit.config.job import Job
from narrkit.core.errors import InputError, require_data, require_positive
from narrkit.datasets.loading import dataset_for
from narrkit.registry.entries import installed
from narrkit.runs.evaluate import evaluate
from narrkit.runs.folder import Run
from narrkit.sweeps.grid import Cell, Outcome, run_grid
from narrkit.sweeps.plans import plans_of
from narrkit.training.prepared import Prepared
from narrkit.training.processes import is_main_process, process_count
from narrkit.training.train import as_paths, check_sources, train_job

Paths = str | Path | Sequence[str | Path]

_FOR_EVALUATION = "eval."


@dataclass(frozen=True)
class Experiment:
    """Training and then evaluation. Overrides that open with `eval.` are the evaluation's."""

    data: Sequence[Path]
    overrides: Sequence[str]
    out: Path
    split: str | None = None
    eval_data: Sequence[Path] = ()
    eval_split: str | None = None
    eval_sample: int | None = None
    shared_examples: Path | None = None

    @property
    def runs(self) -> list[Path]:
        numbered = [f"eval-{number}-{path.stem}" for number, path in enumerate(self.eval_data, start=1)]
        return [self.out / name for name in (["eval"] if len(numbered) == 1 else numbered)]

    def check(self) -> None:
        """Find a wrong path or setting now, and not after hours of training."""
        job = training_job(self.overrides)
        check_sources(job, self.data)
        require_positive(**{"eval-sample": self.eval_sample})
        if not self.eval_data and (self.eval_split or self.eval_sample or self._own_evaluation):
            raise InputError("There are settings for an evaluation, but no --eval-data. Add it, or leave them out.")
        for path in self.eval_data:
            require_data(path)
            Job.compose("eval", self._evaluation(job, path), {})

    def run(self) -> list[Run]:
        job = training_job(self.overrides)
        train_job(job, self.data, self.split, self.out, self.shared_examples)
        return [
            evaluate(path, *self._evaluation(job, path), split=self.eval_split, sample=self.eval_sample, out=out)
            for path, out in zip(self.eval_data, self.runs, strict=True)
            if is_main_process()
        ]

    @property
    def _own_evaluation(self) -> list[str]:
        return [one.removeprefix(_FOR_EVALUATION) for one in self.overrides if one.startswith(_FOR_EVALUATION)]

    def _evaluation(self, job: Job, path: Path) -> list[str]:
        keys = {override.partition("=")[0] for override in self._own_evaluation}
        chosen = [] if keys & {"reader", "generator"} else [_user_of(job, self.data[0])]
        if "dataset" not in keys and path.is_dir():
            chosen.append(f"dataset={dataset_for(path)}")
        model = job.components["trainer"].model
        same = [f"model.{key}={value}" for key in ("max_input", "prefix") if (value := getattr(model, key))]
        same += [f"precision={model.precision}", f"seed={job.seed}"]
        return [*chosen, f"model.id={self.out.resolve()}", *same, *self._own_evaluation]


def training_job(overrides: Sequence[str]) -> Job:
    return Job.compose("train", [one for one in overrides if not one.startswith(_FOR_EVALUATION)], {})


def sweep_training(
    data: Paths,
    *overrides: str,
    out: str | Path,
    split: str | None = None,
    eval_data: Paths = (),
    eval_split: str | None = None,
    eval_sample: int | None = None,
) -> list[Outcome]:
    """Train a model for each combination of overrides, or each cell of an experiment, and score it on `eval_data`.

    A job that fails does not stop the others, and the same call again runs only what is missing.
    """
    if process_count() > 1:
        raise InputError(
            "A sweep does not run under `accelerate launch`. Launch each job there, or use hydra/launcher."
        )
    folder = Path(out)
    base = Experiment(
        as_paths(data), (), folder, split, as_paths(eval_data), eval_split, eval_sample, folder / "examples"
    )
    cells = []
    for plan in plans_of(overrides):
        one = replace(base, overrides=plan.overrides, out=folder / plan.folder_name)
        one.check()
        cells.append(Cell(plan.label, one.out, one.runs or [one.out], partial(Experiment.run, one)))
    return run_grid(cells, folder, overrides)


def _user_of(job: Job, data: Path) -> str:
    """The override for the reader or generator that uses what the objective trains."""
    config = job.config() if "objective" in job.components else Prepared(data).manifest["config"]
    name = config["objective"]["component"]
    if (user := getattr(installed().find("objective", name).source, "used_by", None)) is None:
        raise InputError(
            f"No reader is known to use what objective={name} trains. Add eval.reader= or eval.generator=."
        )
    return user
