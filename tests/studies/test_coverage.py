"""Sheets that are missing, unfinished, or split among crowd workers."""

import pytest

import narrkit
from narrkit import InputError
from rating import filled_batch, save


def passing(row):
    return "B" if "choose B" in row["directions"] else "A"


def is_check(row):
    return "For this pair only" in row["directions"]


def test_the_sheets_to_hand_out_again_are_named(cli, story_runs):
    narrkit.create_study("pairwise", *story_runs, out="study")
    save("all.csv", filled_batch(passing))
    assert (
        "8 of the study's 8 sheets are complete.\n"
        in cli("study", "score", "pairwise", "all.csv", "--study", "study").err
    )

    careless = filled_batch(lambda row: "A" if passing(row) == "B" else "B", {3})
    unfinished = [row for row in filled_batch(passing, {4}) if is_check(row) or "quality" in row["question"]]
    save("some.csv", [*filled_batch(passing, {1, 5}), *careless, *unfinished])
    assert (
        "warning: 2 of the study's 8 sheets are complete. Missing: sheet-002, sheet-006 to sheet-008. "
        "Partly answered: sheet-004. Answered only by excluded raters: sheet-003."
    ) in cli("study", "score", "pairwise", "some.csv", "--study", "study").err


def test_a_batch_whose_rows_went_to_different_workers_is_explained(pairwise, caplog):
    split = [row | {"rater": f"worker {number % 7}"} for number, row in enumerate(filled_batch(passing, {1, 2}))]
    save("split.csv", split)
    cause = "7 raters have no rows for some or all of the attention check.*rows to different workers.*--keep-all"
    with pytest.raises(InputError, match=cause):
        narrkit.score_study("pairwise", "split.csv", study="study")
    scores = narrkit.score_study("pairwise", "split.csv", study="study", keep_all=True)
    assert sum(one["wins_a"] + one["wins_b"] for one in scores) == 20

    save("whole.csv", filled_batch(passing, {3}))
    excluded = narrkit.score_study("pairwise", "split.csv", "whole.csv", study="study")[0]["excluded"]
    assert [one["reason"].startswith("has no row for") for one in excluded] == [True] * 7
    assert "All the rows with the same `sheet` must go to one worker" in caplog.text
