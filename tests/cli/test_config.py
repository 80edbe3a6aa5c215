from pathlib import Path

import pytest
import yaml


@pytest.fixture
def conf():
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text("# @package _global_\nseed: 5")
    return ("--config-dir", "conf", "experiment=mine")


@pytest.mark.parametrize("command", ["ask", "generate", "eval", "prepare", "train"])
def test_cfg_job_prints_the_config_with_a_users_experiment_and_needs_no_other_flag(cli, conf, command):
    printed = cli(command, *conf, "--cfg", "job").out
    assert yaml.safe_load(printed)["seed"] == 5
    assert printed == cli("config", command, *conf).out


def test_cfg_job_prints_each_job_of_a_sweep(cli):
    printed = cli("train", "-m", "experiment=parrot-scaling", "cells=t5-base,ul2", "--cfg", "job").out
    assert [job["trainer"]["model"]["id"] for job in yaml.safe_load_all(printed)] == ["google-t5/t5-base", "google/ul2"]


def test_a_config_dir_that_is_not_there_is_refused(cli):
    result = cli("config", "eval", "--config-dir", "nowhere")
    assert (result.status, "There is no folder" in result.err) == (2, True)
