import json
import os
import random
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

import narrkit
from narrkit import InputError
from narrkit.studies.key import Key
from narrkit.studies.statements import _TEMPLATES, draft_statements
from rating import filled_batch, rows_of, save
from samples import STORIES

QUESTIONS = Path("study/private/questions.csv")


def files_of(folder):
    return {file.relative_to(folder): file.read_bytes() for file in Path(folder).rglob("*.*") if file.is_file()}


def pages_with(text):
    return sum(text in page.read_text(encoding="utf-8") for page in Path("study/public").glob("*.html"))


def mark_failed(run, ids):
    lines = narrkit.Run(run).predictions()
    for line in lines:
        if line["id"] in ids:
            line |= {"text": line["ending"], "steps": [], "error": "RuntimeError: it broke"}
    Path(run, "predictions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_a_study_is_seeded_and_counterbalanced(story_runs):
    narrkit.create_study("pairwise", *story_runs, out="study", seed=3)
    facts = [entry.facts for entry in Key.read(Path("study")).items.values() if entry.facts]
    assert set(Counter((one["pair"], one["a"], one["question"]) for one in facts).values()) == {2}
    Path("study").rename("first")
    for _ in range(2):
        narrkit.create_study("pairwise", *story_runs, out="study", seed=3)
        assert files_of("study") == files_of("first")


def test_a_study_is_rebuilt_with_its_own_flags_and_order_of_runs(cli, story_runs):
    flags = ("--raters", 3, "--items", 2, "--seed", 5)
    made = cli("study", "create", "entropy", *story_runs, *flags, "--out", "study")
    assert "Made 6 sheets in study/public: sheet-001 to sheet-006." in made.out
    before = files_of("study")
    again = cli("study", "create", "entropy", *reversed(story_runs), "--out", "study")
    assert (again.status, files_of("study")) == (0, before)
    assert "--raters 3 --items 2 --seed 5" in again.err


def test_another_study_in_the_folder_is_refused_with_what_to_give(story_runs):
    def refusal(kind, *runs, **flags):
        with pytest.raises(InputError, match="Keep this one: its key is needed") as error:
            narrkit.create_study(kind, *runs, out="study", **flags)
        assert "delete" not in str(error.value)
        return str(error.value)

    Path("people.txt").write_text(STORIES["bell"])
    narrkit.create_study("entropy", *story_runs, out="study", raters=1, seed=3, human="people.txt")
    before = files_of("study")
    assert "give --human and the file" in refusal("entropy", *story_runs)
    assert "give --raters 1; --seed 3." in refusal("entropy", *story_runs, raters=2, seed=0, human="people.txt")
    assert "give the runs sysalpha, sysbeta." in refusal("entropy", "sysalpha", human="people.txt")
    assert "of kind entropy, not pairwise" in refusal("pairwise", *story_runs)
    mark_failed("sysbeta", {"1"})
    assert "give the run sysbeta as it was then." in refusal("entropy", *story_runs, human="people.txt")
    assert files_of("study") == before


def test_edited_questions_reach_the_pages_and_are_never_overwritten(story_runs):
    narrkit.create_study("entropy", *story_runs, out="study")
    drafts = rows_of(QUESTIONS)
    assert set(Counter(row["story"] for row in drafts).values()) == {7}
    drafts[0]["question"] = "The miller is a goose."
    save(QUESTIONS, drafts)
    narrkit.create_study("entropy", *story_runs, out="study")
    assert pages_with("The miller is a goose.") == 10
    assert rows_of(QUESTIONS) == drafts


def test_questions_saved_as_a_workbook_are_used_though_the_drafts_are_newer(story_runs, caplog):
    narrkit.create_study("entropy", *story_runs, out="study", raters=1)
    rows = rows_of(QUESTIONS)
    workbook = openpyxl.Workbook()
    workbook.active.append(["story", "question"])
    for row in rows:
        workbook.active.append([row["story"], row["question"]])
    workbook.active["B2"] = "The miller is a goose."
    workbook.save("study/private/questions.xlsx")
    os.utime("study/private/questions.xlsx", (0, 0))
    save("study/private/final.csv", rows)
    narrkit.create_study("entropy", *story_runs, out="study", raters=1)
    assert pages_with("The miller is a goose.") == 1
    assert "final.csv was not read" in caplog.text

    rows[0]["question"] = "The miller is a swan."
    save(QUESTIONS, rows)
    narrkit.create_study("entropy", *story_runs, out="study", raters=1)
    assert (pages_with("is a goose"), pages_with("is a swan")) == (0, 1)
    assert "questions.xlsx is not used, because questions.csv was saved later" in caplog.text


def test_a_file_that_cannot_be_read_stops_a_rebuild_only_if_it_has_the_latest_corrections(story_runs, caplog):
    narrkit.create_study("entropy", *story_runs, out="study", raters=1)
    leftover = QUESTIONS.with_suffix(".ods")
    leftover.write_bytes(b"PK")
    os.utime(leftover, (0, 0))
    with pytest.raises(InputError, match=r"questions\.ods is in a format.*Save it as \.xlsx"):
        narrkit.create_study("entropy", *story_runs, out="study")

    workbook = openpyxl.Workbook()
    for row in [["story", "question"], *([row["story"], row["question"]] for row in rows_of(QUESTIONS))]:
        workbook.active.append(row)
    for statement, pages in ((workbook.active["B2"].value, 0), ("The miller is a goose.", 1)):
        workbook.active["B2"] = statement
        workbook.save(QUESTIONS.with_suffix(".xlsx"))
        narrkit.create_study("entropy", *story_runs, out="study")
        assert pages_with("The miller is a goose.") == pages
    assert "questions.ods is not used, because questions.xlsx was saved later" in caplog.text
    save("filled.csv", filled_batch(lambda row: "True"))
    narrkit.score_study("entropy", "filled.csv", study="study", keep_all=True)
    assert "could not be checked" not in caplog.text


@pytest.mark.parametrize("column", ["Corrected question", "text"])
def test_corrections_in_another_column_are_named(story_runs, caplog, column):
    narrkit.create_study("entropy", *story_runs, out="study", raters=1)
    rows = [{column: ""} | row for row in rows_of(QUESTIONS)]
    save(QUESTIONS, rows)
    narrkit.create_study("entropy", *story_runs, out="study")
    assert "is not used" not in caplog.text
    rows[2][column] = "The miller is a goose."
    save(QUESTIONS, rows)
    narrkit.create_study("entropy", *story_runs, out="study")
    assert f"questions.csv, row 4: what you typed under '{column}' is not used" in caplog.text


def test_corrections_in_another_folder_are_named(story_runs, caplog):
    narrkit.create_study("entropy", *story_runs, out="study", raters=1)
    rows = rows_of(QUESTIONS)
    save("questions backup.csv", rows)
    save("quiz questions.csv", [{"story": STORIES["mill"], "question": "Who owned the mill?"}])
    rows[0]["question"] = "The miller is a goose."
    misplaced = ["study/final.csv", "study/public/questions.csv", "questions (1).csv", "questions.ods"]
    for file in misplaced:
        save(file, rows)
    narrkit.create_study("entropy", *story_runs, out="study")
    advice = "was not read. To use it, save it in study/private as questions.csv or questions.xlsx."
    assert [message for message in caplog.messages if "not read" in message] == [
        f"{file} {advice}" for file in misplaced
    ]


def test_corrections_in_the_batch_are_never_replaced(story_runs):
    narrkit.create_study("entropy", *story_runs, out="study", raters=1)
    rows = rows_of("study/public/batch.csv")
    rows[8]["question"] = "The miller is a goose."
    save("study/public/batch.csv", rows)
    with pytest.raises(InputError, match=r"row 10 has a reworded question.*private/questions\.csv"):
        narrkit.create_study("entropy", *story_runs, out="study")
    assert rows_of("study/public/batch.csv") == rows


@pytest.mark.parametrize("column", ["answer", "Worker's choice"])
def test_a_filled_in_batch_is_never_replaced(pairwise, story_runs, column):
    rows = rows_of("study/public/batch.csv")
    save("study/public/batch.csv", [row | {column: "A" if row is rows[-1] else ""} for row in rows])
    before = files_of("study")
    with pytest.raises(InputError, match=r"batch\.csv has been filled in"):
        narrkit.create_study("pairwise", *story_runs, out="study", raters=2)
    assert files_of("study") == before


def test_a_filled_in_batch_scores_and_its_faults_are_named(pairwise, caplog):
    rows = filled_batch(lambda row: "b" if "choose B" in row["directions"] else "a")
    assert not any(row["Story A"].startswith("=") for row in rows)
    rows[0]["question"] = "Which story is wetter?"
    save("filled.csv", rows)
    scores = narrkit.score_study("pairwise", "filled.csv", study="study")
    assert {(one["wins_a"], one["wins_b"]) for one in scores} == {(4, 4)}
    assert "reworded in the batch" in caplog.text
    assert '"Which story is wetter?"' in caplog.text

    save("other.csv", [rows[0] | {"answer": "b" if rows[0]["answer"] == "a" else "a"}])
    with pytest.raises(InputError, match=r"other\.csv, row 2 is rater sheet-001's second answer"):
        narrkit.score_study("pairwise", "filled.csv", "other.csv", study="study")
    rows[1]["item"] = "sheet-001-x"
    save("filled.csv", rows)
    with pytest.raises(InputError, match="row 3 has the item 'sheet-001-x'"):
        narrkit.score_study("pairwise", "filled.csv", study="study")


def test_failed_stories_are_left_out_with_a_count(story_runs, caplog):
    mark_failed("sysbeta", {"1", "3"})
    pairs = Key.read(narrkit.create_study("pairwise", *story_runs, out="pairs")).items.values()
    assert {entry.facts["pair"] for entry in pairs if entry.facts} == {"2", "4"}
    assert "2 of sysbeta's 4 items failed" in caplog.text
    statements = Key.read(narrkit.create_study("entropy", *story_runs, out="stories", raters=1)).items.values()
    stories = {(entry.facts["system"], entry.facts["story"]) for entry in statements if entry.facts}
    assert sorted(story for system, story in stories if system == "sysbeta") == ["2", "4"]
    assert len(stories) == 6


def test_the_wrong_runs_are_refused_before_anything_is_written(story_runs):
    mark_failed("sysbeta", {"1", "2", "3", "4"})
    for kind, runs, message in (
        ("likert", story_runs, "not a reader's run"),
        ("pairwise", story_runs[:1], "at least two"),
        ("pairwise", story_runs, "nothing to rate"),
        ("entropy", story_runs, "Every story of sysbeta failed"),
    ):
        with pytest.raises(InputError, match=message):
            narrkit.create_study(kind, *runs, out="study")
    assert not Path("study").exists()


def test_drafts_draw_on_every_template():
    drafts = set()
    for seed in range(30):
        drafts.update(draft_statements(STORIES["mill"], random.Random(seed)))
    for template in _TEMPLATES:
        fixed = max((piece.rpartition("}")[2] for piece in template.split("{")), key=len)
        assert any(fixed in draft for draft in drafts)
    assert "Anton could be removed, and the story would still make sense." in drafts
