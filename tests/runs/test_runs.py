import csv
import json
import resource
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError, Run
from narrkit.runs.folder import RESULTS
from samples import QUIZ, STORIES, FirstWord


def snapshot(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_a_run_folder_holds_what_the_format_promises(quiz):
    run = narrkit.evaluate(quiz, reader=FirstWord(), out="run")
    results, first = run.results, run.predictions()[0]
    assert (results["format_version"], results["status"], results["n"]) == (1, "complete", 7)
    assert results["metrics"]["exact_match"]["value"] == pytest.approx(100 / 7)
    assert results["slices"]["word"]["Who"]["n"] == 3
    assert results["signature"].startswith("table:all|n:7|rouge:f1,stem,max|")
    assert set(results["seconds"]) == {"load", "predict"}
    assert {"versions", "models", "data_hash", "seed", "hardware"} <= set(results["provenance"])
    assert (first["prediction"], first["references"], first["scores"]["rougeL"]) == ("Petra", ["Petra"], 100)
    assert run.passages()[first["passage_id"]] == STORIES["mill"]
    assert len(run.passages()) == 6


def test_a_models_revision_and_load_time_are_recorded(quiz, tiny):
    results = narrkit.evaluate(quiz, "reader.max_tokens=2", model=tiny("flan"), out="run").results
    (model,) = results["provenance"]["models"]
    assert f"@{model['revision'][:7]},float32" in results["signature"]
    assert results["seconds"]["load"] > 0


def test_a_saved_config_runs_again(quiz):
    first = narrkit.evaluate(quiz, "evaluator.rouge.stem=false", reader="tfidf", sample=4, out="first")
    again = narrkit.rerun("first/config.yaml", out="again")
    assert (again.results["signature"], again.predictions()) == (first.results["signature"], first.predictions())


def test_someone_elses_config_cannot_run_code():
    Path("config.yaml").write_text("reader: !!python/object/apply:os.mkdir [made]\n")
    with pytest.raises(InputError, match="not plain YAML"):
        narrkit.rerun("config.yaml")
    assert not Path("made").exists()


def test_another_run_is_never_overwritten(quiz):
    narrkit.evaluate(quiz, reader="tfidf", out="run")
    before = snapshot("run")
    with pytest.raises(InputError, match=r"evaluator\.rouge\.stem was True, not False"):
        narrkit.evaluate(quiz, "evaluator.rouge.stem=false", reader="tfidf", out="run")
    quiz.write_text(quiz.read_text().replace("Anton", "Bruno"))
    with pytest.raises(InputError, match="the data's hash was"):
        narrkit.evaluate(quiz, reader="tfidf", out="run")
    with pytest.raises(InputError, match="holds other files"):
        narrkit.evaluate(quiz, reader="tfidf", out=".")
    assert snapshot("run") == before


def test_a_run_that_failed_before_any_item_gives_up_its_folder(quiz):
    FirstWord.fails_on = {question for _, question, _ in QUIZ}
    with pytest.raises(RuntimeError):
        narrkit.evaluate(quiz, reader=FirstWord(), out="run")
    assert narrkit.evaluate(quiz, reader="tfidf", out="run").results["status"] == "complete"


@pytest.mark.parametrize("place", [0, 3, 6])
def test_one_item_that_fails_is_recorded_counted_and_scored_as_empty(quiz, place):
    FirstWord.fails_on = {QUIZ[place][1]}
    run = narrkit.evaluate(quiz, reader=FirstWord())
    lines = run.predictions()
    assert [line.get("error") for line in lines] == [
        "RuntimeError: the reader broke" if number == place else None for number in range(7)
    ]
    assert (run.results["failed"], lines[place]["scores"]["rougeL"]) == (1, 0)
    assert run.metrics["rougeL"]["value"] == pytest.approx(sum(line["scores"]["rougeL"] for line in lines) / 7)


def test_many_failures_in_a_row_stop_the_run_and_are_tried_again():
    Path("a.csv").write_text("story,question\n" + "".join(f"Petra ran.,Q{n}?\n" for n in range(20)))
    FirstWord.fails_on = {f"Q{n}?" for n in range(5, 20)}
    with pytest.raises(RuntimeError):
        narrkit.evaluate("a.csv", reader=FirstWord(), out="run")
    assert len(Run("run").predictions()) == 5
    FirstWord.fails_on = set()
    assert narrkit.evaluate("a.csv", reader=FirstWord(), out="run").results["failed"] == 0


def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(cli, quiz):
    whole = narrkit.evaluate(quiz, reader="tfidf", out="whole")
    command, limits = (
        ("eval", "--data", quiz, "reader=tfidf", "--out", "run"),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (Path("whole/predictions.jsonl").stat().st_size - 100, limits[1]))
    try:
        stopped = cli(*command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (stopped.status, Run("run").results["status"], len(Run("run").predictions())) == (1, "failed", 7)
    assert "Make room" in stopped.err
    assert cli(*command).status == 0
    assert Run("run").predictions() == whole.predictions()


def test_two_writers_cannot_share_a_folder(quiz):
    with RESULTS.holding(Path("run")), pytest.raises(InputError, match="Another process"):
        narrkit.evaluate(quiz, reader="tfidf", out="run")


def test_default_folders_do_not_collide(quiz):
    assert len({narrkit.evaluate(quiz, reader="tfidf", limit=1).path for _ in range(2)}) == 2


def test_a_newer_format_is_refused(quiz):
    results = narrkit.evaluate(quiz, reader="tfidf", out="run").results
    Path("run/results.json").write_text(json.dumps(results | {"format_version": 99}))
    with pytest.raises(InputError, match="newer"):
        narrkit.compare("run", "run")


def test_questions_without_answers_are_predicted_and_counted():
    Path("a.csv").write_text("story,question,answer\nPetra ran.,Who?,Petra\nAnton ran.,Who?,\n")
    run = narrkit.evaluate("a.csv", reader=FirstWord())
    assert [line["prediction"] for line in run.predictions()] == ["Petra", "Anton"]
    assert run.metrics["rougeL"]["value"] == 100
    assert "1 of 2 questions have no reference" in run.results["notes"][1]
    assert "fewer than 5 stories" in run.results["notes"][0]


def test_a_repeated_id_is_refused():
    Path("a.csv").write_text("id,story,question\nx,S.,Who?\nx,S.,Why?\n")
    with pytest.raises(InputError, match="id 'x' more than once"):
        narrkit.evaluate("a.csv", reader="tfidf")


def test_a_failed_job_of_a_sweep_costs_no_other_and_is_run_again(cli, quiz, add_plugin):
    def statuses():
        return [row["status"] for row in csv.DictReader(Path("sweep/summary.csv").read_text().splitlines())]

    add_plugin({"first": FirstWord})
    command = ("eval", "reader=first,tfidf", "-m", "--data", quiz, "--out", "sweep")
    FirstWord.fails_on = {question for _, question, _ in QUIZ}
    assert (cli(*command).status, statuses()) == (1, ["failed", "complete"])
    finished = snapshot("sweep/reader=tfidf")
    FirstWord.fails_on = set()
    assert (cli(*command).status, statuses()) == (0, ["complete", "complete"])
    assert snapshot("sweep/reader=tfidf") == finished
    assert Run(Path("sweep/reader=first")).results["provenance"]["plugins"]["guest"] == "1.2"
