"""What was released keeps working: programs against its surface, and the files that it stored."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

import narrkit
from narrkit.config.job import Job
from narrkit.config.migration import migrate_config, replace_removed
from narrkit.qa.confidence import FITTED_WEIGHTS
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
def stored_2():
    """What narrkit 0.2.0 wrote."""
    shutil.copytree(HERE / "stored/0.2.0", ".", dirs_exist_ok=True)


def answers(run):
    return [line["prediction"] for line in run.predictions()]


def test_the_api_flags_and_config_keys_are_the_pinned_ones():
    pinned, now = set((HERE / "surface.txt").read_text().splitlines()), set(surface())
    assert pinned - now == set(), "These were released, and must keep working."
    assert now - pinned == set(), "If these are meant to last, run `python tests/surface.py > tests/surface.txt`."


def test_a_stored_run_opens_compares_and_runs_again(stored):
    run = narrkit.Run(Path("run"))
    again = narrkit.rerun("run/config.yaml", out="again")
    assert again.predictions() == [line | {"whole_story": True} for line in run.predictions()]
    assert again.passages() == run.passages()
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


@pytest.mark.parametrize(
    ("folder", "data", "overrides"),
    [
        ("short", "quiz.csv", ["reader=tfidf"]),
        ("model", "quiz.csv", ["reader.max_tokens=4", "model=./checkpoint"]),
        ("long", "long.csv", ["reader=tfidf"]),
    ],
)
def test_a_run_that_an_earlier_release_stopped_opens_and_is_not_resumed(half_done, folder, data, overrides):
    saved = narrkit.Run(folder).predictions()
    with pytest.raises(narrkit.InputError, match=r"begun with narrkit 0\.1\.0|qa.component was best-passage"):
        narrkit.evaluate(data, *overrides, out=folder)
    assert saved
    assert narrkit.Run(folder).predictions() == saved


def test_a_config_with_a_removed_strategy_runs_with_its_successor_and_says_so(half_done, caplog):
    assert "|qa:vote,lexical" in narrkit.rerun("long/config.yaml", out="again").results["signature"]
    assert "qa=best-passage has been removed, so vote takes its place" in caplog.text


@pytest.mark.parametrize(
    "file", sorted(HERE.glob("stored/0.2.0/**/*.yaml")), ids=lambda file: "/".join(file.parts[-2:])
)
def test_every_stored_config_loads(file):
    config = migrate_config(yaml.safe_load(file.read_bytes()))
    config.pop("data", None)
    job = Job.from_config(replace_removed(config), {})
    assert job.components.keys() == config.keys() - {"evaluator", "seed"}


@pytest.mark.parametrize("folder", ["run", "long-run", "model-run"])
def test_a_run_of_the_second_release_opens_and_runs_again_with_its_answers(stored_2, folder, caplog):
    run = narrkit.Run(folder)
    assert answers(narrkit.rerun(f"{folder}/config.yaml", out="again")) == answers(run)
    removed = set(re.findall(r"(\w+)=\S+ has been removed", caplog.text))
    assert removed == {"non_person", "merge_names", "screen", "nearness", "stop_early"}
    assert narrkit.score(run, evaluator="f1").results["n"] == run.results["n"]
    narrkit.write_report(run, out="report.html")
    assert run.predictions()[0]["question"] in Path("report.html").read_text()


def test_a_stored_run_that_used_the_wrong_reader_for_its_model_opens_and_is_not_repeated(stored_2):
    assert narrkit.score("parrot-run", evaluator="f1").results["n"] == len(narrkit.Run("parrot-run").predictions())
    with pytest.raises(narrkit.InputError, match="Use reader=prompt"):
        narrkit.rerun("parrot-run/config.yaml", out="again")


def test_an_adapter_that_was_named_but_not_applied_is_dropped_only_from_an_earlier_releases_config(stored_2):
    saved = yaml.safe_load(Path("parrot-run/config.yaml").read_bytes())
    assert migrate_config(saved)["reader"]["model"]["adapter"] == "none"
    del saved["reader"]["pack"], saved["reader"]["pack_confidence"]
    assert migrate_config(saved)["reader"]["model"]["adapter"] == "parrot-t5-base-2"


def test_the_model_and_prompt_of_ae_qg_become_its_questioners(stored_2):
    saved = yaml.safe_load(Path("configs/ae-qg.yaml").read_bytes())
    saved["objective"]["model"]["id"] = "google/flan-t5-small"
    questioner = migrate_config(saved)["objective"]["questioner"]
    assert (questioner["model"]["id"], questioner["answer_template"][:9]) == ("google/flan-t5-small", "{passage}")


def test_a_removed_adapter_gives_way_to_its_successor_and_says_so(stored_2, caplog):
    config = migrate_config(yaml.safe_load(Path("configs/parrot-first-adapter.yaml").read_bytes()))
    assert config["reader"]["model"]["adapter"] == "parrot-t5-base"
    assert replace_removed(config)["reader"]["model"]["adapter"] == "parrot-t5-base-2"
    assert "adapter=parrot-t5-base has been removed" in caplog.text


def test_weights_for_removed_features_give_way_to_the_defaults_and_say_so(stored_2, caplog):
    config = replace_removed(migrate_config(yaml.safe_load(Path("long-model-run/config.yaml").read_bytes())))
    config.pop("data")
    assert Job.from_config(config, {}).components["qa"].doubt.weights == FITTED_WEIGHTS
    assert "qa.doubt.weights were for features that have been removed" in caplog.text


def test_a_vote_that_the_second_release_ran_in_int8_runs_again_in_int8(stored_2):
    assert "t5=int8" in narrkit.Run("long-model-run").results["signature"]
    assert narrkit.rerun("long-model-run/config.yaml", out="again").config()["reader"]["model"]["precision"] == "int8"


def test_a_complete_run_of_the_second_release_is_known_by_its_command(stored_2, caplog):
    as_it_was_scored = "evaluator.rouge.tokenizer=ascii"
    narrkit.evaluate("quiz.csv", "reader.max_tokens=4", as_it_was_scored, model="./checkpoint", out="model-run")
    assert "already holds this run, made by narrkit 0.2.0" in caplog.text


def test_stories_that_were_scored_by_removed_measures_open_whole(stored_2):
    run = narrkit.Run("stories")
    assert len(run.stories()) == 2
    assert run.metrics == json.loads(Path("stories/results.json").read_text())["metrics"]
    narrkit.write_report(run, out="report.html")
    assert "Idris found the kite" in Path("report.html").read_text()


def test_a_stored_sweep_is_compared_and_takes_more_jobs(stored_2):
    assert {one.difference for one in narrkit.compare("sweep")} == {0}
    # Its ROUGE dropped letters of "Zoë Rodríguez", so its seeds are neither reused nor averaged with new ones.
    with pytest.raises(narrkit.InputError, match="another version of the evaluator rouge"):
        narrkit.sweep("quiz.csv", "reader=tfidf", seed=[1, 2, 3], out="sweep")
    narrkit.sweep("quiz.csv", "reader=tfidf", seed=[3, 4], out="sweep")
    rows = list(csv.DictReader(Path("sweep/summary.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["status"], row["seeds"]) for row in rows] == [("complete", "2")] * 4


def test_a_stored_story_keeps_its_runners_up_and_its_ranker():
    run = narrkit.Run(shutil.copytree(HERE / "stored/0.3.0/stories", "stories"))
    (story,) = run.stories()
    assert [other.lead_up.split()[1] for other in story.runners_up] == ["brother,", "father", "mother"]
    assert story.score > story.runners_up[0].score
    assert migrate_config(run.config())["generator"]["ranker"]["component"] == "cross-encoder"


def test_a_sweep_of_format_2_keeps_its_cells_and_seeds():
    shutil.copytree(HERE / "stored/0.3.0/sweep", "sweep")
    printed = narrkit.table("sweep").to_markdown()
    assert "| baseline | 52.21 (" in printed
    assert "| large | not run |" in printed
    assert "2 seeds" in printed


@pytest.mark.parametrize("examples", ["examples", "parrot-examples"])
def test_the_second_releases_model_is_trained_further_on_its_examples(stored_2, examples):
    folder = narrkit.train(examples, "trainer.max_steps=1", "model.max_input=512", model="./checkpoint", out="new")
    stored = json.loads(Path(examples, "prepared.json").read_text())
    assert json.loads((folder / "training.json").read_text())["examples"] == sum(stored["examples"].values())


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
