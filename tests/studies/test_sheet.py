"""The sheets in a real browser, from a rater's first click to the scores."""

import random
import shutil
from functools import partial
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError
from rating import (
    PHONE,
    SCREENER_ANSWERS,
    answer,
    attentive,
    checked,
    come_back,
    contrary,
    download,
    give_name,
    rows_of,
    save,
    sheet_address,
    wins,
)
from samples import STORIES, FirstWord


def fill_in_every_sheet(page, choose):
    """Each sheet has a rater of its own, who answers with `choose(rater, the part's text, the prompt)`."""
    for rater in range(len(list(Path("study/public").glob("*.html")))):
        page.goto(sheet_address(rater + 1))
        give_name(page, f'Zoë "{rater}"')
        answer(page, partial(choose, rater))
        download(page)


def assert_blind():
    for file in Path("study/public").iterdir():
        text = file.read_text(encoding="utf-8").lower()
        assert not any(name in text for name in ("sysalpha", "sysbeta", "human"))


def test_an_entropy_study_from_runs_to_scores(cli, page, story_runs):
    def choose(rater, text, prompt):
        if prompt in SCREENER_ANSWERS:
            return "True" if rater == 0 else SCREENER_ANSWERS[prompt]
        # Raters agree on the rainy stories, and guess on the others.
        return random.Random(prompt if "Rain" in text else f"{rater}{prompt}").choice(["True", "False"])

    Path("people.txt").write_text(f"{STORIES['bell']}\n{STORIES['kite']}\n")
    flags = ("--human", "people.txt", "--raters", 3, "--items", 2, "--out", "study")
    assert cli("study", "create", "entropy", *story_runs, *flags).status == 0
    assert_blind()
    fill_in_every_sheet(page, choose)
    scores = {one["system"]: one for one in narrkit.score_study("entropy", "responses", study="study")}
    assert scores["sysalpha"]["median"] == 0 < min(scores["sysbeta"]["median"], scores["human"]["median"])
    assert scores["human"]["excluded"] == [{"rater": 'Zoë "0"', "reason": "missed 3 of the screener story's answers"}]
    assert (scores["human"]["stories"], scores["human"]["raters"]) == (2, 5)
    assert "raters per question" in cli("study", "score", "entropy", "responses", "--study", "study").out


def test_a_pairwise_study_from_runs_to_scores(cli, page, pairwise):
    def choose(rater, text, prompt):
        if rater == 0 and "For this pair only" in text:
            return "B" if "choose A" in text else "A"
        return attentive(text, prompt)

    assert_blind()
    fill_in_every_sheet(page, choose)
    come_back(page, 'Zoë "3"')
    assert "<script>alert(1)</script>" in page.inner_text("body")
    scores = narrkit.score_study("pairwise", "responses", study="study")
    assert [(one["a"], one["wins_a"], one["wins_b"]) for one in scores] == [("sysalpha", 6, 0)] * 5
    assert "attention check" in scores[0]["excluded"][0]["reason"]
    assert "0.0156" in cli("study", "score", "pairwise", "responses", "--study", "study").out
    with pytest.raises(InputError, match="Add --study DIR"):
        narrkit.score_study("pairwise", "responses")


def test_a_likert_study_from_runs_to_scores(cli, page, quiz):
    runs = [
        narrkit.evaluate(quiz, reader="tfidf", out="sysalpha"),
        narrkit.evaluate(quiz, reader=FirstWord(), out="sysbeta"),
    ]
    narrkit.create_study("likert", *runs, out="study")
    assert_blind()
    page.set_viewport_size(PHONE)
    fill_in_every_sheet(page, lambda rater, text, prediction: "5" if " " in prediction else "2")
    assert page.inner_text("h1") == "Rate the answers to questions on stories"
    come_back(page, 'Zoë "2"')
    scale = page.locator("fieldset").first.locator("small").all_inner_texts()
    assert scale == ["wrong", "mostly wrong", "partly right", "mostly right", "wholly right"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    scores = narrkit.score_study("likert", "responses", study="study")
    means = {one["system"]: (one["mean"], one["ratings"]) for one in scores["systems"]}
    assert means == {"sysalpha": (5, 21), "sysbeta": (2, 21)}
    assert scores["agreement"] == 1
    assert "agreement" in cli("study", "score", "likert", "responses", "--study", "study", "--format", "csv").out


def test_answers_are_shared_by_two_tabs_of_a_sheet_and_by_no_other_study(page, pairwise, story_runs):
    page.goto(sheet_address())
    give_name(page, "Ann")
    other_tab = page.context.new_page()
    other_tab.goto(sheet_address())
    come_back(other_tab, "Ann")
    answer(page, count=3)
    other_tab.get_by_text("3 of 15 answered").wait_for()
    narrkit.create_study("pairwise", *story_runs, out="second", raters=3)
    page.goto(sheet_address(study="second"))
    give_name(page, "Ann")
    assert page.inner_text("#progress") == "0 of 15 answered"


def test_a_missed_question_is_brought_into_view_with_the_directions_of_a_part_not_begun(page, pairwise):
    def is_in_view(element):
        box = element.bounding_box()
        return -1 <= box["y"] <= page.locator("footer").bounding_box()["y"] - box["height"]

    page.set_viewport_size(PHONE)
    page.goto(sheet_address())
    give_name(page, "Ann")
    for count, expected in ((3, page.locator("fieldset").nth(3)), (5, page.locator(".directions").nth(1))):
        answer(page, count=count)
        page.locator("fieldset").last.scroll_into_view_if_needed()
        page.get_by_role("button", name="Download").click()
        assert is_in_view(expected)
        assert "Please answer this one." in page.locator("fieldset").nth(count).inner_text()


def test_a_change_after_saving_is_unsaved_and_only_the_last_download_counts(page, pairwise, caplog):
    page.goto(sheet_address())
    give_name(page, "Zed")
    answer(page)
    download(page)
    assert page.get_by_role("status").text_content().startswith("Saved as sheet-001-Zed-")
    come_back(page, "Zed")
    assert page.inner_text("#unsaved") == ""
    answer(page, contrary)
    page.reload()
    come_back(page, "Zed")
    assert page.get_by_role("status").text_content() == "You have unsaved answers. Download them again."
    download(page, prefix="again-")
    assert wins() == (0, 2)
    assert "Zed downloaded sheet-001 twice, with 10 answers changed" in caplog.text


def test_one_person_does_several_sheets_and_a_file_is_there_twice(page, pairwise, caplog):
    for number, choose in ((1, attentive), (2, attentive), (3, contrary)):
        # A tab each, left open: a test's Chromium can drop local storage between two pages in one tab.
        tab = page.context.new_page()
        tab.goto(sheet_address(number))
        (give_name if number == 1 else come_back)(tab, "Ann")
        answer(tab, choose)
        file = download(tab)
    shutil.copy(file, "responses/copy (1).csv")
    assert wins() == (4, 0)
    assert "Ann did 3 sheets, and counts as one rater. 10 answers are to questions on an earlier sheet" in caplog.text
    assert "15 of Ann's answers are there twice" in caplog.text


def test_answers_to_unchanged_statements_outlast_a_rebuild(page, story_runs):
    narrkit.create_study("entropy", story_runs[0], out="study", raters=1, items=1)
    page.goto(sheet_address())
    give_name(page, "Ann")
    answer(page, lambda text, prompt: SCREENER_ANSWERS.get(prompt) or str(len(prompt) % 2 == 0), count=12)
    before = checked(page)

    deleted, reworded, *rest = rows_of("study/private/questions.csv")
    save("study/private/questions.csv", [reworded | {"question": "The miller is a goose."}, *rest])
    narrkit.create_study("entropy", story_runs[0], out="study")
    page.reload()
    come_back(page, "Ann")
    assert deleted["question"] not in page.inner_text("main")
    assert checked(page) == [*before[:7], None, *before[9:]]
    assert page.inner_text("#progress") == "10 of 13 answered"
    answer(page, lambda text, prompt: SCREENER_ANSWERS.get(prompt, "True"))
    assert len(rows_of(download(page))) == 13
    assert narrkit.score_study("entropy", "responses", study="study")[0]["excluded"] == []


def test_two_systems_with_the_same_answer_are_rated_apart(page, quiz):
    runs = [narrkit.evaluate(quiz, reader=FirstWord(), out=name) for name in ("one", "twin")]
    narrkit.create_study("likert", *runs, out="study", raters=1, items=1)
    page.goto(sheet_address())
    give_name(page, "Ann")
    ratings = iter("15")
    answer(page, lambda text, prompt: next(ratings))
    assert [row["answer"] for row in rows_of(download(page))] == ["1", "5"]


def test_a_sheet_begun_on_an_earlier_releases_page_is_continued(page):
    stored = Path(__file__).parents[1] / "stored"
    shutil.copytree(stored / "studies/pairwise-2", "study")
    page.goto(sheet_address())
    page.get_by_label("Your name or ID").fill("Ann")
    answer(page)
    first_id = rows_of(download(page))[0]["rater_id"]
    answer(page, contrary, count=12)
    before = checked(page)

    key = Path("study/private/key.json").read_bytes()
    narrkit.create_study("pairwise", stored / "1/stories-a", stored / "1/stories-b", out="study")
    assert Path("study/private/key.json").read_bytes() == key
    page.reload()
    give_name(page, "Bo")
    assert not any(checked(page))
    page.get_by_role("button", name="Not you?").click()
    come_back(page, "Ann")
    assert checked(page) == before
    assert rows_of(download(page))[0]["rater_id"] == first_id
