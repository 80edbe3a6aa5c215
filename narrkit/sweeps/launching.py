"""Runs a sweep's jobs: one by one in this process, or each in processes of its own, which end with this one."""

import os
import pickle
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import psutil
import yaml

from narrkit.config.launchers import Launcher
from narrkit.core.errors import InputError, first_line, require_positive, unknown
from narrkit.core.progress import log
from narrkit.registry.entries import installed
from narrkit.sweeps.worker import JobResult, JobSpec, kill, read_result, run_worker, try_job

_SECONDS_TO_LEAVE_DESTRUCTOR = 0.05
_KILL_TIMEOUT_SECONDS = 5


class Task(NamedTuple):
    """A job's label, and the function that does it."""

    label: str
    function: Callable[[], object]


OnResult = Callable[[int, JobResult], None]
"""Called with the number of each job that has ended."""


class Accelerate(NamedTuple):
    """How each job is run under `accelerate launch`."""

    processes: int
    config_file: Path

    @property
    def flags(self) -> list[str]:
        return [f"--config_file={self.config_file}", f"--num_processes={self.processes}"]

    @property
    def is_sharded(self) -> bool:
        return yaml.safe_load(self.config_file.read_bytes()).get("distributed_type") == "FSDP"


def accelerate_for(processes: int | None, config: str | Path | None) -> Accelerate | None:
    """`config` is a file, or the name of one that narrkit or a plugin ships. None stands for jobs of one process."""
    require_positive(processes=processes)
    if config is None and processes in (None, 1):
        return None
    if processes is None:
        raise InputError("--accelerate needs the number of processes for each job. Add --processes N.")
    shipped = {}
    for folder in installed().config_dirs:
        shipped.update({file.stem: file for file in folder.glob("accelerate/*.yml")})
    file = shipped.get(str(config or "ddp"), Path(str(config)))
    if not file.is_file():
        raise unknown("accelerate config or file", str(config), shipped)
    return Accelerate(processes, file.resolve())


def run_in_this_process(jobs: Sequence[Task], on_result: OnResult) -> None:
    for number, job in enumerate(jobs):
        log.info("Job %d of %d: %s", number + 1, len(jobs), job.label)
        result = try_job(job.function)
        on_result(number, result)
        if result.is_refused:
            return


def run_in_subprocesses(
    jobs: Sequence[Task], on_result: OnResult, launcher: Launcher, accelerate: Sequence[str], logs: Path
) -> None:
    logs.mkdir(exist_ok=True)
    specs = Path(tempfile.mkdtemp(prefix="specs-", dir=logs)).resolve()
    spec_files = [specs / f"{number}.pickle" for number in range(len(jobs))]
    for job, file in zip(jobs, spec_files, strict=True):
        work = pickle.dumps(job.function)
        spec = JobSpec(job.label, work, installed().user_dirs, socket.gethostname(), os.getpid())
        file.write_bytes(pickle.dumps(spec))

    run_job = partial(run_worker, spec_files, accelerate, Path.cwd())
    earlier_children = set(psutil.Process().children(recursive=True))
    try:
        if launcher.is_basic:
            for number in range(len(jobs)):
                run_job(number)
        else:
            launcher.launch(run_job, len(jobs), logs)
    except Exception as error:  # such as Slurm ending a job; the others continue, and those that finished count
        log.warning("The launcher stopped: %s. Its logs are in %s.", first_line(error), logs)
    except BaseException:
        _cancel(spec_files, earlier_children)
        raise
    finally:
        for number, file in enumerate(spec_files):
            result = read_result(file)
            if result:
                file.unlink(missing_ok=True)
                on_result(number, result)


def _cancel(spec_files: Sequence[Path], earlier_children: set[psutil.Process]) -> None:
    """End every job: those on this machine now, and those on others when they next look for their spec."""
    for file in spec_files:
        file.unlink()
    started = set(psutil.Process().children(recursive=True)) - earlier_children
    kill(started)
    psutil.wait_procs(started, timeout=_KILL_TIMEOUT_SECONDS)


@contextmanager
def exiting_on_sigterm() -> Iterator[None]:
    """Within the block SIGTERM raises SystemExit, so that the jobs are ended and the summary is written."""
    is_ours = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if not is_ours:
        yield
        return
    usual_hook = sys.unraisablehook

    def signal_again(unraisable: "sys.UnraisableHookArgs") -> None:
        """Python ignores an exception in a `__del__`, where the signal may happen to arrive."""
        if unraisable.exc_type is SystemExit:
            threading.Timer(_SECONDS_TO_LEAVE_DESTRUCTOR, signal.raise_signal, [signal.SIGTERM]).start()
        else:
            usual_hook(unraisable)

    signal.signal(signal.SIGTERM, _exit)
    sys.unraisablehook = signal_again
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _exit(number: int, frame: FrameType | None) -> None:
    raise SystemExit(128 + number)
