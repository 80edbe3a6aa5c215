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
    with pytest.raises(InputError, match="seed was 3, not 4"):
        narrkit.create_study("pairwise", *story_runs, out="study", seed=4)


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
