"""Pins what narrkit takes from Hydra's private modules, so that an upgrade of Hydra fails here first."""

import re
from pathlib import Path

from hydra.types import RunMode

import narrkit
from narrkit.config import hydra_internals


def test_only_one_file_uses_hydras_private_modules():
    files = Path(narrkit.__file__).parent.rglob("*.py")
    users = [file for file in files if re.search(r"(hydra|omegaconf)\._", file.read_text())]
    assert users == [Path(hydra_internals.__file__)]


def test_the_loader_prefers_the_first_folder_and_tells_which_groups_are_overridden(tmp_path):
    files = {
        "a/main.yaml": "defaults: [{size: small}, {colour: red}]",
        "a/size/small.yaml": "folder: a",
        "b/size/small.yaml": "folder: b",
        "b/colour/red.yaml": "{}",
        "b/plan/one.yaml": "# @package _global_\ndefaults: [{override /colour: red}]",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    loader = hydra_internals.new_loader([tmp_path / "a", tmp_path / "b"])
    assert loader.load_configuration("main", [], RunMode.RUN, from_shell=False).size.folder == "a"
    assert {"size", "colour"} & hydra_internals.overridden_groups(loader, "main", ["+plan=one"]) == {"colour"}


def test_a_launcher_calls_the_task_with_each_jobs_config():
    loader = hydra_internals.new_loader([])
    quiet = ["hydra/job_logging=none", "hydra/hydra_logging=none", "hydra.job.chdir=false"]
    config = loader.load_configuration(None, quiet, RunMode.MULTIRUN, from_shell=False)
    launcher = hydra_internals.new_launcher(loader, config, lambda job: job.number * 2)
    assert [job.return_value for job in launcher.launch([["+number=1"], ["+number=4"]], 0)] == [2, 8]
