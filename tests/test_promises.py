"""What was released keeps working: programs against its surface, and the files that it stored."""

import json
import shutil
from pathlib import Path

import pytest

import narrkit
from narrkit.qa.best_passage import BestPassage
from surface import surface

HERE = Path(__file__).parent


@pytest.fixture
def stored():
    """One sample of each format, as version 1 was first written. Never write these again: add a folder instead."""
    shutil.copytree(HERE / "stored/1", ".", dirs_exist_ok=True)


@pytest.fixture
def half_done(stored):
    """Runs of narrkit 0.1.0 that were killed after four questions, or for `long` after two."""
    shutil.copytree(HERE / "stored/half-done-0.1.0", ".", dirs_exist_ok=True)


@pytest.fixture
def asked(monkeypatch):
    """The ids of the questions that runs have had answered."""
    ids = []

    def read(reader, questions, qa):
        ids.extend(question.id for question in questions)
        return narrkit.read(reader, questions, qa)

    monkeypatch.setattr("narrkit.runs.tasks.read", read)
    return ids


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


def test_a_stored_run_is_known_by_its_command_though_its_dataset_has_gained_settings(stored, caplog):
    narrkit.evaluate("tales", reader="tfidf", dataset="fairytaleqa", out="benchmark-run")
    assert "already holds this run" in caplog.text


def test_a_stored_runs_metrics_have_their_directions(stored):
    assert narrkit.Run("run").higher_is_better("rougeL") is True


def test_a_stored_run_is_compared_though_a_protocol_is_now_worded_otherwise(stored, monkeypatch):
    monkeypatch.setattr("narrkit.evaluators.rouge.Rouge.protocol", lambda self: f"reworded,{self.stem}")
    assert {one.difference for one in narrkit.compare("run", narrkit.score("run"))} == {0}
    with pytest.raises(narrkit.InputError, match="scored differently"):
        narrkit.compare("run", narrkit.score("run", "evaluator.rouge.stem=false"))


def test_a_half_done_run_is_finished_with_nothing_answered_twice(half_done, asked):
    run = narrkit.evaluate("quiz.csv", reader="tfidf", out="short")
    assert asked == ["5", "6", "7"]
    assert Path("short/predictions.jsonl").read_bytes() == Path("run/predictions.jsonl").read_bytes()
    assert run.results["provenance"]["begun_by"] == "0.1.0"


def test_a_models_half_done_run_is_finished(half_done, asked):
    run = narrkit.evaluate("quiz.csv", "reader.max_tokens=4", model="./checkpoint", out="model")
    assert asked == ["5", "6", "7"]
    assert [line["prediction"] for line in run.predictions()] == json.loads(Path("checkpoint-answers.json").read_text())


def test_a_half_done_run_on_a_long_story_is_finished_only_by_its_own_method(half_done, asked):
    class Newer(BestPassage):
        """Any other way of reading a long story."""

    with pytest.raises(narrkit.InputError, match=r"over 8,000 characters.*Add qa=best-passage"):
        narrkit.evaluate("long.csv", reader="tfidf", qa=Newer(), out="long")
    finished = narrkit.evaluate("long.csv", reader="tfidf", qa="best-passage", out="long")
    assert asked == ["3", "4"]
    shutil.copy(HERE / "stored/half-done-0.1.0/long/config.yaml", "old.yaml")
    again = narrkit.rerun("old.yaml", out="again")
    assert (again.results["signature"], again.predictions()) == (finished.results["signature"], finished.predictions())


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
