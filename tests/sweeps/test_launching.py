import csv
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import narrkit
from narrkit.sweeps.launching import exiting_on_sigterm

pytestmark = pytest.mark.registers

LAUNCHERS = {
    "joblib": ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"],
    "submitit": ["hydra/launcher=submitit_local"],
}

READER = """
import dataclasses, os, pathlib, time, narrkit
@dataclasses.dataclass
class FromFile(narrkit.Reader):
    file: str = ""
    def answer(self, questions):
        if not os.path.exists("fixed") and self.file == "dies":
            os.kill(os.getpid(), 9)
        if not os.path.exists("fixed") and self.file == "hangs":
            pathlib.Path("started").write_text(str(os.getpid()))
            time.sleep(300)
        return [narrkit.Answer(pathlib.Path("answers", self.file).read_text()) for _ in questions]
"""


@pytest.fixture
def reader(request):
    """A reader in a local file, which reads its answer by a relative path. A module's name can be used only once."""
    Path("answers").mkdir()
    for name in ("fine", "dies", "hangs"):
        Path("answers", name).write_text(f"Petra {name}")
    file = Path(f"reader_{abs(hash(request.node.name))}.py")
    file.write_text(READER)
    return f"reader=./{file}"


def summary(folder):
    return list(csv.DictReader(Path(folder, "summary.csv").read_text().splitlines()))


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_launcher_keeps_relative_paths_and_a_killed_job_costs_no_other(quiz, reader, launcher):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text(
        "# @package _global_\ndefaults: [{override /evaluator: exact-match}]\n"
        "cells: {good: [reader.file=fine], bad: [reader.file=dies]}"
    )

    def sweep(out, *more):
        return narrkit.sweep("quiz.csv", "experiment=mine", reader, *more, config_dir="conf", out=out)

    out = "Zoë's runs, 2"
    good, bad = sweep(out, *LAUNCHERS[launcher])
    assert "killed by signal 9" in bad.error
    assert [row["status"] for row in summary(out)] == ["complete", "failed"]
    Path("fixed").touch()
    assert good.run.predictions() == sweep("basic")[0].run.predictions()
    assert [job.status for job in sweep(out)] == ["complete", "complete"]
    assert {path.name for path in Path().glob("*/")} - {"__pycache__"} == {"answers", "conf", "basic", out}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_workers_end_with_the_command_and_the_sweep_resumes_later(cli, quiz, reader, launcher):
    words = ["eval", "-m", reader, "reader.file=hangs", "evaluator=exact-match", "--data", "quiz.csv", "--out", "sweep"]
    command = psutil.Popen([sys.executable, "-m", "narrkit", *words, *LAUNCHERS[launcher]], stderr=subprocess.DEVNULL)
    while not Path("started").exists() and command.poll() is None:
        time.sleep(0.1)
    workers = command.children(recursive=True)
    os.kill(command.pid, signal.SIGTERM)
    assert command.wait(timeout=120) == 143
    assert len(workers) >= 2
    assert [worker for worker in workers if worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE] == []
    assert [row["status"] for row in summary("sweep")] == ["unfinished"]
    Path("fixed").touch()
    assert cli(*words).status == 0


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["hydra/launcher=ray"], "pip install hydra-ray-launcher"),
        (["hydra/launcher=submitit"], "Did you mean submitit_"),
        (["hydra/launcher=submitit_local", "hydra.launcher.tasks_per_node=2"], "--processes"),
        (["hydra.sweep.dir=elsewhere"], "--out"),
    ],
)
def test_a_launcher_that_cannot_work_is_refused_before_any_folder_is_made(cli, quiz, overrides, message):
    for flags in ([], ["--dry-run"]):
        result = cli("eval", "-m", "reader=tfidf", *overrides, "--data", quiz, *flags)
        assert (result.status, message in result.err) == (2, True)
    assert not Path("runs").exists()


def test_sigterm_stops_a_sweep_even_if_it_arrives_in_a_destructor():
    class Unlucky:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def work():
        Unlucky()
        for _ in range(3000):
            time.sleep(0.01)

    with pytest.raises(SystemExit, match="143"), exiting_on_sigterm():
        work()
