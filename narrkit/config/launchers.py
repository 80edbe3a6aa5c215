"""Sets up one of Hydra's launchers, such as joblib's or submitit's, from a sweep's overrides or its experiment."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.utils import setup_globals
from hydra.types import RunMode
from omegaconf import DictConfig

from narrkit.config.experiments import Experiment
from narrkit.config.hydra_internals import new_launcher
from narrkit.config.loading import config_loader, primary_config, readable_errors
from narrkit.config.overrides import is_for_launcher, key_of
from narrkit.core.errors import InputError

# Hydra's own jobs would keep logs and configs, and change their working folder.
_PLAIN_JOBS = [
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
    "hydra.output_subdir=null",
    "hydra.job.name=narrkit",
    "hydra.job.chdir=false",
]
_NOT_USED = ("hydra.run.", "hydra.sweep.", "hydra.sweeper", "hydra/sweeper", "hydra/output")


class Launcher:
    """The launcher that a sweep asks for. Making one checks that it is installed, and checks its settings."""

    def __init__(self, overrides: Sequence[str], experiment: Experiment) -> None:
        own = list(filter(is_for_launcher, overrides))
        for override in own:
            if key_of(override).startswith(_NOT_USED):
                raise InputError(f"{key_of(override)} is not used. Give the folder with --out, and values as key=a,b.")
        self._overrides = [*experiment.hydra_choice, *_PLAIN_JOBS, *own]
        self._config_name = primary_config(experiment.command) if experiment.name else "component"
        self._loader = config_loader()
        self.is_basic = True
        """Whether the jobs are to run one by one, in this process."""
        if own or experiment.name:
            settings = self._config([]).hydra.launcher
            self.is_basic = settings["_target_"].endswith(".BasicLauncher")
            _require_one_task(settings)

    def launch(self, task: Callable[[int], object], count: int, logs: Path) -> None:
        """Have `task`, which can be pickled, called with each number below `count`. Returns when all have ended."""
        path = str(logs.resolve())
        if "${" in path:  # an escape does not last, as Hydra resolves a launcher's settings more than once
            raise InputError(f"Hydra would interpolate the '${{' in {path}. Give --out another folder.")
        # As an override, since each job composes its config again and would lose a value that was only assigned.
        folder = QuotedString(path, Quote.single).with_quotes()
        config = self._config([f"hydra.sweep.dir={folder}"])
        launcher = new_launcher(self._loader, config, partial(_call_with_number, task))
        launcher.launch([[f"+job={number}"] for number in range(count)], initial_job_idx=0)

    def _config(self, more: list[str]) -> DictConfig:
        setup_globals()
        with readable_errors():
            overrides = [*self._overrides, *more]
            return self._loader.load_configuration(self._config_name, overrides, RunMode.MULTIRUN, from_shell=False)


def _require_one_task(settings: DictConfig) -> None:
    for key in ("nodes", "tasks_per_node"):
        if key in settings and settings[key] != 1:
            raise InputError(
                f"hydra.launcher.{key}={settings[key]} would run copies of each job. Leave it at 1. To train a model "
                "on several GPUs of a node, add --processes N."
            )


def _call_with_number(task: Callable[[int], object], config: DictConfig) -> None:
    task(config.job)
