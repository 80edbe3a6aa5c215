import csv
import json
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError, Question
from narrkit.documents.sheets import as_latex, as_markdown
from narrkit.runs.slicing import overlap, question_type
from narrkit.runs.statistics import holm
from samples import STORIES, FirstWord

HOSTILE = "</script><img src=x onerror=alert(1)> $x^$ 𝔸 costs"


@pytest.fixture
def runs(quiz):
    with quiz.open("a", encoding="utf-8") as stream:
        stream.write(f"{HOSTILE}. Dumplings were eaten.,Were dumplings eaten {HOSTILE[:9]}?,yes,{HOSTILE}\n")
    return [
        narrkit.evaluate(quiz, reader=reader, out=out).path
        for reader, out in (("tfidf", "nearest"), (FirstWord(), "first"))
    ]


def show(page, *runs):
    page.goto(narrkit.write_report(*runs, out="report.html").resolve().as_uri())


def questions(page):
    return page.locator(".item > b").all_inner_texts()


def test_the_report_has_its_table_and_plots(page, runs):
    show(page, *runs)
    found = narrkit.Run(runs[0]).metrics["rougeL"]
    assert "{value:.2f} {low:.2f} to {high:.2f}".format(**found) in page.inner_text(".scores")
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).map(image => image.alt)")
    assert drawn == ["By question type", "By abstractiveness", "By word"]


def test_items_are_searched_and_sorted_by_disagreement(page, runs):
    show(page, *runs)
    assert len(questions(page)) == 8
    page.get_by_label("Order").select_option("disagreement")
    scores = [float(text) for text in page.locator(".item td:last-child").all_inner_texts() if text]
    gaps = [abs(one - other) for one, other in zip(scores[::2], scores[1::2], strict=True)]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > gaps[-1]
    page.get_by_label("Search").fill("DUMPLINGS")
    assert questions(page) == ["Were dumplings eaten </script>?"]
    page.get_by_text("Passage", exact=True).click()
    page.wait_for_selector("mark")
    assert page.locator("mark").all_inner_texts() == [f"{HOSTILE}.", "Dumplings were eaten."]
    page.get_by_label("Search").fill("turnips")
    assert questions(page) == ["Who lost her goat?"]


def test_a_story_shows_its_steps_and_rejected_answers(page, story_runs):
    show(page, *story_runs)
    page.get_by_text("Steps").first.click()
    page.get_by_text("1 rejected").first.click()
    page.wait_for_selector(".step li")
    assert page.locator(".step").first.inner_text().split("\n") == [
        "Step 1: Why?",
        "Anton left the village. -1.00",
        "1 rejected",
        "Nothing happened. -2.00 · How?",
    ]


def test_only_one_page_of_many_items_is_in_the_document(page):
    rows = [{"story": f"Tale {n % 7}.", "question": f"Question {n}?"} for n in range(300)]
    Path("many.jsonl").write_text("\n".join(map(json.dumps, rows)))
    show(page, narrkit.evaluate("many.jsonl", reader=FirstWord()))
    page.get_by_role("button", name="Next").click()
    assert questions(page) == [f"Question {n}?" for n in range(25, 50)]


def test_a_sweep_is_plotted_by_size_and_a_papers_figures_are_marked_as_its_own(add_plugin, tiny, quiz, tmp_path):
    (tmp_path / "published.yaml").write_text(
        "- {source: Someone (2020), data: 'table:all', n: 9, systems: {Old: {rougeL: 12.34}}}"
    )
    add_plugin({}, tmp_path)
    narrkit.sweep(quiz, f"model={tiny('t5')},{tiny('flan')}", "reader.max_tokens=2", out="sweep")
    text = narrkit.write_report("sweep", out="report.html").read_text()
    assert 'alt="By model size"' in text
    assert "Not measured here. Published by Someone (2020), on 9 items" in text
    assert "12.34" in text


def test_a_report_replaces_only_a_report(runs, quiz):
    assert narrkit.write_report(*runs, out="a.html") == narrkit.write_report(runs[0], out="a.html")
    with pytest.raises(InputError, match="is not a report"):
        narrkit.write_report(*runs, out=quiz)


def test_slices_have_counts_and_intervals(cli, runs):
    records = json.loads(cli("slices", *runs, "--json").out)
    who = next(one for one in records if (one["run"], one["slice"], one["group"]) == ("first", "question_type", "who"))
    assert (who["n"], who["value"]) == (3, pytest.approx((100 + 50 + 0) / 3))
    assert who["low"] < who["value"] < who["high"]
    assert {one["metric"] for one in records if one["slice"] == "abstractiveness"} == {"rougeL_recall"}
    assert "| question\\_type | who | 3 | rougeL |" in cli("slices", *runs, "--format", "markdown").out


def test_abstractiveness_is_the_questions_rouge_precision_against_its_nearest_sentence():
    # "owned the mill" is three of the four words, and two of the three pairs.
    assert overlap(Question("Who owned the mill?", STORIES["mill"])) == pytest.approx(3 / 4 + 2 / 3)
    asked = ["When it rained, who left?", "To whom?", "When did he ask who won?", "Did it?"]
    assert list(map(question_type, asked)) == ["who", "who", "when", "other"]


def test_many_runs_are_compared_with_holms_correction(cli, runs, quiz):
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    third = narrkit.evaluate(quiz, reader="tfidf", out="third").path
    rows = list(
        csv.DictReader(cli("compare", *runs, third, "--metric", "rougeL_recall", "--format", "csv").out.splitlines())
    )
    assert [float(row["p_holm"]) for row in rows] == holm([float(row["p"]) for row in rows])
    assert len(rows) == 3
    assert rows[0]["p_holm"] != rows[0]["p"]


def test_cells_stay_text_in_markdown_and_latex():
    assert as_markdown(["a"], [["x|<b>\n_y"]]).splitlines()[2] == r"| x\|\<b\> \_y |"
    assert as_latex(["a"], [[r"[50% & \x_1"]]).splitlines()[4] == r"{}[50\% \& \textbackslash{}x\_1 \\"
