"""What was released keeps working: programs against its surface, and the files that it stored."""

import json
import shutil
from pathlib import Path

import pytest

import narrkit
from surface import surface

HERE = Path(__file__).parent


@pytest.fixture
def stored():
    """One sample of each format, as version 1 was first written. Never write these again: add a folder instead."""
    shutil.copytree(HERE / "stored/1", ".", dirs_exist_ok=True)


def test_the_api_flags_and_config_keys_are_the_pinned_ones():
    pinned, now = set((HERE / "surface.txt").read_text().splitlines()), set(surface())
    assert pinned - now == set(), "These were released, and must keep working."
    assert now - pinned == set(), "If these are meant to last, run `python tests/surface.py > tests/surface.txt`."


def test_a_stored_run_opens_compares_and_runs_again(stored):
    run = narrkit.Run(Path("run"))
    again = narrkit.rerun("run/config.yaml", out="again")
    assert (again.predictions(), again.passages()) == (run.predictions(), run.passages())
    assert {one.difference for one in narrkit.compare(run, again)} == {0}
    narrkit.write_report(run, out="report.html")
    assert "Who owned the mill?" in Path("report.html").read_text()
    assert narrkit.Run(Path("stories-a")).stories()[0].steps[0].candidates[1].text == "Nothing happened."


def test_a_stored_run_is_known_by_its_command_though_its_dataset_has_gained_settings(stored, monkeypatch, caplog):
    monkeypatch.setattr("narrkit.runs.provenance.version", lambda name: "0.1.0")
    narrkit.evaluate("tales", reader="tfidf", dataset="fairytaleqa", out="benchmark-run")
    assert "already holds this run" in caplog.text


def test_stored_examples_are_trained_on(stored, tiny):
    folder = narrkit.train("examples", "trainer.max_steps=1", model=tiny("t5"), out="new")
    assert json.loads((folder / "training.json").read_text())["examples"] == 7


def test_a_stored_checkpoint_gives_its_stored_answers(stored):
    answers = narrkit.evaluate("quiz.csv", "reader.max_tokens=4", model="./checkpoint").predictions()
    assert [line["prediction"] for line in answers] == json.loads(Path("checkpoint-answers.json").read_text())


def test_a_stored_study_scores_as_it_did(stored):
    scores = narrkit.score_study("pairwise", "responses.csv", study="study", keep_all=True)
    for before, now in zip(json.loads(Path("study-scores.json").read_text()), scores, strict=True):
        assert before.items() <= now.items()
