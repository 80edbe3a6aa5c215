"""Prepares, trains and evaluates: one model, or one for each combination of some settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from narrkit.config.build import describe
from narrkit.config.experiments import experiment_in, last_value
from narrkit.config.job import FOR_EVALUATION, Job
from narrkit.config.overrides import key_of
from narrkit.core.errors import InputError, require_positive
from narrkit.datasets.loading import check_source, make_available, path_for
from narrkit.datasets.recognition import recognized
from narrkit.models.preflight import check_settings, used_by
from narrkit.registry.entries import installed
from narrkit.runs.evaluate import evaluate
from narrkit.runs.folder import Run
from narrkit.sweeps.grid import Grid
from narrkit.sweeps.launching import accelerate_for
from narrkit.sweeps.plans import Plan, launcher_for, plans_of
from narrkit.sweeps.summary import Sweep
from narrkit.training.distributed import is_main_process, process_count
from narrkit.training.examples_folder import Prepared
from narrkit.training.model_card import Scores, write_card
from narrkit.training.model_folder import inherited_settings
from narrkit.training.train import train_job
from narrkit.training.training_data import as_paths, checked_training_data

Paths = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Training:
    """Training and then evaluation. Overrides that start with `eval.` are the evaluation's."""

    data: Sequence[Path]
    overrides: Sequence[str]
    out: Path
    split: str | None = None
    eval_data: Sequence[Path] = ()
    eval_split: str | None = None
    eval_sample: int | None = None
    shared_examples: Path | None = None

    @property
    def run_names(self) -> list[str]:
        """The folder of each evaluation, within the model's."""
        if len(self.eval_data) == 1:
            return ["eval"]
        return [f"eval-{number}-{path.stem}" for number, path in enumerate(self.eval_data, start=1)]

    def check(self) -> None:
        """Find a wrong path or setting now, and not after hours of training."""
        job = training_job(self.overrides)
        checked_training_data(job, self.data)
        require_positive(**{"eval-sample": self.eval_sample})
        if not self.eval_data and (self.eval_split or self.eval_sample or _for_evaluation(self.overrides)):
            raise InputError("There are settings for an evaluation, but no --eval-data. Add it, or leave them out.")
        for path, overrides in zip(self.eval_data, self._evaluations(job), strict=True):
            evaluation = Job.compose("eval", overrides, {})
            dataset = evaluation.components["dataset"]
            check_source(dataset, path_for(dataset, path))
            # The models of `qa` are fetched only once a story is long enough to need them.
            needed = {kind: component for kind, component in evaluation.components.items() if kind != "qa"}
            check_settings(replace(evaluation, components=needed))

    def run(self) -> list[Run]:
        job = training_job(self.overrides)
        for path, overrides in zip(self.eval_data, self._evaluations(job), strict=True):
            dataset = Job.compose("eval", overrides, {}).components["dataset"]
            make_available(dataset, path_for(dataset, path), self.eval_split)
        train_job(job, self.data, self.split, self.out, self.shared_examples)
        if not is_main_process():
            return []
        runs = []
        for path, overrides, name in zip(self.eval_data, self._evaluations(job), self.run_names, strict=True):
            runs.append(evaluate(path, *overrides, split=self.eval_split, sample=self.eval_sample, out=self.out / name))
        if runs:
            named = zip(self.eval_data, runs, strict=True)
            write_card(self.out, [Scores(path.name, run.metrics, run.results["signature"]) for path, run in named])
        return runs

    def usage(self) -> list[str]:
        """The overrides with which another command uses the model as its own evaluation does."""
        job = training_job(self.overrides)
        user = self._user(job)
        is_preset_name = str(self.out) in installed().names("model")
        model = f"model=./{self.out}" if is_preset_name else f"model={self.out}"
        return [user, model, *_inherited_settings(job)] if user else [model]

    def _user(self, job: Job) -> str | None:
        """The override for the reader or generator that uses what the objective trains."""
        if "objective" in job.components:
            return job.components["objective"].used_by
        return used_by(Prepared(self.data[0]).manifest["config"]["objective"]["component"])

    def _evaluations(self, job: Job) -> list[list[str]]:
        """The overrides for each of `eval_data`."""
        if not self.eval_data:
            return []
        given = _for_evaluation(experiment_in("train", self.overrides).for_one_job(self.overrides))
        for_dataset = [override for override in given if key_of(override).partition(".")[0] in ("dataset", "columns")]

        shared = [f"model.id={self.out.resolve()}", *_inherited_settings(job), f"seed={job.seed}"]
        if not {"reader", "generator", "questioner"} & set(map(key_of, given)):
            user = self._user(job)
            if user is None:
                raise InputError(
                    "No reader is known for what this objective trains. Add eval.reader= or eval.generator=."
                )
            shared.insert(0, user)
        shared += [override for override in given if override not in for_dataset]
        return [shared + own for own in _dataset_overrides(self.eval_data, for_dataset)]


def training_job(overrides: Sequence[str]) -> Job:
    return Job.compose("train", [override for override in overrides if not override.startswith(FOR_EVALUATION)], {})


def sweep_training(
    data: Paths = (),
    *overrides: str,
    out: str | Path,
    split: str | None = None,
    eval_data: Paths = (),
    eval_split: str | None = None,
    eval_sample: int | None = None,
    processes: int | None = None,
    accelerate: str | Path | None = None,
    config_dir: Paths = (),
) -> Sweep:
    """Train a model for each combination of overrides, or each cell of an experiment, and score it on `eval_data`.

    With `processes`, each job runs under `accelerate launch`, with the config `accelerate`: ddp, fsdp or a file. A job
    that fails does not stop the others, and the same call runs only what is missing.
    """
    if process_count() > 1:
        raise InputError("A sweep starts its own processes. Leave out `accelerate launch`, and add --processes N.")
    folder = Path(out)
    base = Training(
        as_paths(data), (), folder, split, as_paths(eval_data), eval_split, eval_sample, folder / "examples"
    )
    with installed().including(config_dir):
        plans = plans_of("train", overrides)
        for plan in plans:
            replace(base, overrides=plan.overrides).check()
        launcher = launcher_for("train", overrides)
        launch = accelerate_for(processes, accelerate)
        grid = Grid(plans, partial(_train, base), launcher, base.run_names, launch.flags if launch else ())
        return grid.run(folder)


def _train(base: Training, plan: Plan, out: Path) -> None:
    replace(base, overrides=plan.overrides, out=out).run()


def _for_evaluation(overrides: Sequence[str]) -> list[str]:
    return [override.removeprefix(FOR_EVALUATION) for override in overrides if override.startswith(FOR_EVALUATION)]


def _inherited_settings(job: Job) -> list[str]:
    return inherited_settings(describe(job.components["trainer"].model))


def _dataset_overrides(paths: Sequence[Path], given: Sequence[str]) -> list[list[str]]:
    """The overrides of each path's dataset. A setting goes to those of the datasets that take it."""
    chosen = [[f"dataset={name}"] if name else [] for name in _dataset_names(paths, given)]
    for override in given:
        if key_of(override) == "dataset":
            continue
        refusals = []
        for own in chosen:
            try:
                Job.compose("eval", [*own, override], {})
                own.append(override)
            except InputError as error:
                refusals.append(str(error))
        if len(refusals) == len(paths):
            raise InputError(f"No --eval-data takes eval.{override}. {' '.join(dict.fromkeys(refusals))}")
    return chosen


def _dataset_names(paths: Sequence[Path], given: Sequence[str]) -> list[str | None]:
    """The dataset that reads each path, or None for the default. A named one is for the paths that most need a name."""
    names = {path: recognized(path, list(map(key_of, given))) for path in paths}
    unknown = [path for path in paths if names[path] is None]
    unknown_folders = [path for path in unknown if path.is_dir()]
    named = last_value(given, "dataset")
    if named:
        names.update(dict.fromkeys(unknown_folders or unknown or paths, named))
    elif unknown_folders:
        raise InputError(
            f"{unknown_folders[0]} is no benchmark that narrkit knows. Name its layout with eval.dataset=NAME."
        )
    return [names[path] for path in paths]
