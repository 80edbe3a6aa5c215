"""The result, the table of scores and the slices, in a real browser."""

import math
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError
from reporting import Wordiness, edit, run, show, table, texts, unfold


def test_the_report_opens_on_the_table_and_names_a_lead_that_the_paired_test_finds_real(page):
    table()
    runs = [run("weak", count=2), run("strong")]
    show(page, *runs)
    (test,) = narrkit.compare(*reversed(runs))
    assert texts(page, ".result > p") == [
        "strong is best on exact_match, 83.33 ahead of weak.",
        f"The lead is real: the paired test tells it from the other system (p = {test.p:.3f}).",
    ]
    assert page.locator(".overview").bounding_box()["y"] < 100
    assert texts(page, ".overview .best") == ["100.00"]
    assert texts(page, ".leads tbody tr") == [
        f"exact_match ↑ strong 83.33 {test.low:.2f} to {test.high:.2f} real p = {test.p:.3f}"
    ]
    weak = narrkit.Run("weak").metrics["exact_match"]
    assert texts(page, ".scores tr") == [
        "System n scored exact_match higher is better",
        "strong 12 100.00 73.54 to 100.00",
        "weak 12 {value:.2f} {low:.2f} to {high:.2f}".format(**weak),
    ]


def test_a_lead_must_hold_against_every_system_and_a_tie_has_no_winner(page):
    table()
    show(page, run("weak", count=0), run("strong"), run("close", count=9))
    assert texts(page, ".result > p") == [
        "strong is best on exact_match, 25.00 ahead of close.",
        "The lead could be chance: the paired test, with Holm's correction, does not tell it from close (p = 0.250).",
    ]
    show(page, "strong", run("twin"))
    assert texts(page, ".headline") == ["strong and twin tie on exact_match, at 100.00."]


def test_a_metric_wins_in_its_own_direction_and_not_without_one(page):
    table()
    show(page, run("wordy", evaluator=Wordiness(), count=0), run("brief", evaluator=Wordiness()))
    assert texts(page, ".headline") == ["brief is best on words, 2.00 ahead of wordy."]
    assert texts(page, ".leads tbody th") == ["words ↓"]
    assert texts(page, ".scores thead th")[2:] == ["words lower is better", "letters no direction is known"]
    assert texts(page, ".score-name")[0] == "words, lower is better"


def test_runs_that_were_scored_differently_are_kept_apart(page):
    table()
    run("a", evaluator="rouge", count=3)
    run("b", evaluator="rouge")
    edit("b/results.json", lambda results: results["provenance"]["protocols"].update(rouge="f1,nostem,max"))
    show(page, "a", "b")
    assert texts(page, ".result header b") == [f"table.jsonl (rouge:f1,{stem},max)" for stem in ("stem", "nostem")]
    assert page.locator(".real").count() == 0
    reason = texts(page, ".not-compared")[0]
    assert reason.startswith("Not compared with table.jsonl (rouge:f1,nostem,max): a and b were scored differently by")


def test_n_counts_scored_items_and_failed_items_and_jobs_are_marked(page):
    table(answer=lambda number: "Petra" if number < 9 else "", half=lambda number: "ab"[number % 2])
    run("sweep/broken", fails_on=["2"])
    run("sweep/sound")
    Path("sweep/summary.csv").write_text("run,status,error\nmodel=huge,failed,out of memory\n")
    show(page, "sweep")
    assert "n = 9 scored, of 12 items" in page.inner_text(".result header")
    assert texts(page, ".result .name") == ["sound", "broken 1 failed"]
    assert texts(page, ".scores tbody tr")[1].startswith("broken 1 failed 9 88.89")
    assert texts(page, ".slice .group") == ["a n = 5", "b n = 4"]
    assert texts(page, ".slice .name") == ["sound", "broken 1 failed", "sound", "broken"]
    assert texts(page, ".failed-jobs li") == ["model=huge: out of memory"]
    page.get_by_label("Slice").select_option(label="Failed items (1)")
    assert texts(page, ".item .row")[-1] == "broken failed ValueError: the reader broke 0.00"


def test_scores_that_are_no_finite_number_are_shown_and_never_win(page, story_runs):
    table(half=lambda number: "ab"[number % 2])
    for name, score in (("endless", -math.inf), ("undefined", math.nan)):

        def spoil(record, score=score):
            record.get("scores", {})["exact_match"] = score
            for metrics in [record, *record["slices"]["half"].values()] if "metrics" in record else []:
                metrics["metrics"]["exact_match"].update(value=score, low=math.nan, high=math.nan)

        run(name)
        edit(f"{name}/predictions.jsonl", spoil)
        edit(f"{name}/results.json", spoil)
    edit("sysalpha/predictions.jsonl", lambda line: line["steps"][0]["candidates"][1].update(score=-math.inf))
    show(page, "undefined", "endless", run("poor", count=1), run("good"), "sysalpha")
    assert texts(page, ".headline")[0] == "good is best on exact_match, 91.67 ahead of poor."
    assert texts(page, ".result .value") == ["100.00", "8.33", "NaN", "−∞"]
    assert texts(page, ".item .score")[3:5] == ["NaN", "−∞"]
    unfold(page, "Steps")
    unfold(page, "1 rejected")
    assert texts(page, ".step")[0] == (
        "Step 1: Why? Anton left the village. score −1.00 1 rejected Nothing happened. score −∞ · How?"
    )


def test_long_names_and_many_groups_fit_a_phone_in_a_dark_theme(page):
    table(45, author=lambda number: f"{'Featherstonehaugh' * 3}{max(number, 4)}")
    runs = [run(f"{'reader.model.precision=bfloat16,' * 2}seed={count}", count=count) for count in (5, 40)]
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    show(page, *runs)
    assert texts(page, ".result .name")[0] == runs[1].name
    shown = texts(page, ".slice > .chart .group")
    assert (len(shown), shown[0][-7:]) == (8, "4 n = 5")
    page.get_by_text("33 more").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("[...document.querySelectorAll('.name')].every(name => name.scrollWidth <= name.clientWidth)")
    ink, paper = page.evaluate(
        "['color', 'backgroundColor'].map(part => +getComputedStyle(document.body)[part].match(/\\d+/)[0])"
    )
    assert paper < 40 < 200 < ink


def test_a_report_replaces_only_a_report():
    ours = run("ours", table())
    assert narrkit.write_report(ours, out="a.html") == narrkit.write_report(ours, out="a.html")
    with pytest.raises(InputError, match="may hold work of your own"):
        narrkit.write_report(ours, out="table.jsonl")
