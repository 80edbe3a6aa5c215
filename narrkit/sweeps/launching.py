"""Hands a sweep's jobs to one of Hydra's launchers, such as joblib's or submitit's."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf.errors import OmegaConfBaseException

from narrkit.config.hydra_internals import new_launcher
from narrkit.config.loading import config_loader
from narrkit.core.errors import InputError, first_line
from narrkit.core.progress import log

Jobs = Sequence[tuple[str, Callable[[], object]]]

_QUIET = ["hydra/job_logging=none", "hydra/hydra_logging=none", "hydra.output_subdir=null", "hydra.job.name=narrkit"]
_NEVER_ENDED = "it did not finish; see the launcher's logs"


def launcher_for(overrides: Sequence[str], folder: Path) -> Callable[[Jobs], list[str]] | None:
    """What runs labelled jobs and returns each one's error, or None if the overrides ask for no launcher."""
    if set(overrides) <= {"hydra/launcher=basic"}:
        return None
    for extra in ("joblib", "submitit"):
        is_wanted = any(override.startswith(f"hydra/launcher={extra}") for override in overrides)
        if is_wanted and not find_spec(f"hydra_plugins.hydra_{extra}_launcher"):
            raise InputError(f"The {extra} launcher is not installed. Run `pip install 'narrkit[{extra}]'`.")
    setup_globals()
    loader, logs = config_loader(), folder.resolve() / ".launcher"
    try:
        config = loader.load_configuration("component", [*_QUIET, *overrides], RunMode.MULTIRUN, from_shell=False)
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(f"The launcher's settings cannot be composed: {first_line(error)}.") from error
    config.hydra.sweep.dir = str(logs).replace("${", r"\${")

    def launch(jobs: Jobs) -> list[str]:
        reports = [logs / f"{number}.error" for number in range(len(jobs))]
        logs.mkdir(exist_ok=True)
        for report in reports:
            report.write_text(_NEVER_ENDED, encoding="utf-8")
        task = partial(_in_own_process, [pickle.dumps(job) for job in zip(jobs, reports, strict=True)])
        launcher = new_launcher(loader, config, task)
        try:
            launcher.launch([[f"+job={number}"] for number in range(len(jobs))], initial_job_idx=0)
        except Exception as error:  # such as Slurm ending a job; those that finished still count
            log.warning("The launcher stopped: %s. Its logs are in %s.", first_line(error), logs)
        return [report.read_text(encoding="utf-8") for report in reports]

    return launch


def _in_own_process(jobs: Sequence[bytes], config: Any) -> None:
    """So that a job gives back all its memory, and one that the system kills takes no other with it."""
    subprocess.run([sys.executable, "-m", "narrkit.sweeps.worker"], input=jobs[config.job], check=False)
