import csv
import random
from collections import Counter
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError
from narrkit.studies.create import KEY
from narrkit.studies.entropy import _SCREENER_STATEMENTS
from narrkit.studies.statements import _TEMPLATES, draft_statements
from samples import STORIES, FirstWord


def fill_in(page, choose, raters=None):
    """Has one rater fill in each page, choosing by `choose(rater, section's text, prompt)`, and download it."""
    for rater, file in enumerate(sorted(Path("study/public").glob("*.html"))[:raters]):
        page.goto(file.resolve().as_uri())
        page.get_by_label("Your name or ID").fill(f'Zoë "{rater}"')
        asked = page.evaluate(
            "[...document.querySelectorAll('fieldset')].map(set => "
            "[set.closest('section').textContent, set.querySelector('legend').textContent])"
        )
        page.evaluate(
            "answers => document.querySelectorAll('fieldset').forEach((set, index) => "
            "set.querySelector(`input[value='${answers[index]}']`).click())",
            [choose(rater, text, prompt) for text, prompt in asked],
        )
        with page.expect_download() as download:
            page.get_by_role("button").click()
        download.value.save_as(f"responses/{download.value.suggested_filename}")


def public_files():
    return {file.name: file.read_text(encoding="utf-8") for file in Path("study/public").iterdir()}


def assert_blind():
    assert not any(
        name in text.lower() for text in public_files().values() for name in ("sysalpha", "sysbeta", "human")
    )


def rows_of(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def save(file, rows):
    with Path(file).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])


def test_an_entropy_study_from_runs_to_scores(cli, page, story_runs):
    def choose(rater, text, prompt):
        if prompt in _SCREENER_STATEMENTS:
            return "True" if rater == 0 else _SCREENER_STATEMENTS[prompt]
        # Raters agree on the rainy stories, and guess on the others.
        return random.Random(prompt if "Rain" in text else f"{rater}{prompt}").choice(["True", "False"])

    Path("people.txt").write_text(f"{STORIES['bell']}\n{STORIES['kite']}\n")
    flags = ("--human", "people.txt", "--raters", 3, "--items", 2, "--out", "study")
    assert cli("study", "create", "entropy", *story_runs, *flags).status == 0
    assert_blind()
    fill_in(page, choose)
    scores = {one["system"]: one for one in narrkit.score_study("entropy", "responses", study="study")}
    assert scores["sysalpha"]["median"] == 0 < min(scores["sysbeta"]["median"], scores["human"]["median"])
    assert scores["human"]["excluded"] == [{"rater": 'Zoë "0"', "reason": "missed 3 of the screener story's answers"}]
    assert (scores["human"]["stories"], scores["human"]["raters"]) == (2, 5)
    assert "raters a question" in cli("study", "score", "entropy", "responses", "--study", "study").out


def test_a_pairwise_study_from_runs_to_scores(cli, page, story_runs):
    def choose(rater, text, prompt):
        if "For this pair only" in text:
            return "A" if ("choose A" in text) != (rater == 0) else "B"
        return "A" if text.index("Rain") < text.index("A fox") else "B"

    narrkit.create_study("pairwise", *story_runs, out="study", raters=2)
    assert_blind()
    fill_in(page, choose)
    scores = narrkit.score_study("pairwise", "responses", study="study")
    assert [(one["a"], one["wins_a"], one["wins_b"]) for one in scores] == [("sysalpha", 6, 0)] * 5
    assert "attention check" in scores[0]["excluded"][0]["reason"]
    assert "0.0156" in cli("study", "score", "pairwise", "responses", "--study", "study").out


def test_a_likert_study_from_runs_to_scores(cli, page, quiz):
    runs = [
        narrkit.evaluate(quiz, reader=reader, out=out)
        for reader, out in (("tfidf", "sysalpha"), (FirstWord(), "sysbeta"))
    ]
    narrkit.create_study("likert", *runs, out="study")
    assert_blind()
    fill_in(page, lambda rater, text, answer: "5" if " " in answer else "2")
    scores = narrkit.score_study("likert", "responses", study="study")
    assert {one["system"]: (one["mean"], one["ratings"]) for one in scores["systems"]} == {
        "sysalpha": (5, 21),
        "sysbeta": (2, 21),
    }
    assert scores["agreement"] == 1
    assert "agreement" in cli("study", "score", "likert", "responses", "--study", "study", "--format", "csv").out


def test_a_page_shows_markup_as_text_and_waits_for_every_answer(page, story_runs):
    narrkit.create_study("pairwise", *story_runs, out="study")
    page.goto(Path("study/public/sheet-001.html").resolve().as_uri())
    assert "<script>alert(1)</script>" in page.inner_text("body")
    page.get_by_label("Your name or ID").fill("ann")
    page.get_by_role("button").click()
    assert page.get_by_role("status").text_content() == ""


def test_a_study_is_seeded_and_counterbalanced(story_runs):
    narrkit.create_study("pairwise", *story_runs, out="study", seed=3)
    first = public_files()
    facts = [one["facts"] for one in KEY.read(Path("study"))["items"].values() if one["facts"]]
    assert set(Counter((one["pair"], one["a"], one["question"]) for one in facts).values()) == {2}
    Path("study").rename("first")
    narrkit.create_study("pairwise", *story_runs, out="study", seed=3)
    assert public_files() == first
    with pytest.raises(InputError, match="seed was 3, not 4"):
        narrkit.create_study("pairwise", *story_runs, out="study", seed=4)


def test_edited_questions_reach_the_pages_and_are_never_overwritten(story_runs):
    narrkit.create_study("entropy", *story_runs, out="study")
    drafts = rows_of("study/private/questions.csv")
    assert set(Counter(row["story"] for row in drafts).values()) == {7}
    drafts[0]["question"] = "The miller is a goose."
    save("study/private/questions.csv", drafts)
    narrkit.create_study("entropy", *story_runs, out="study")
    assert sum("The miller is a goose." in text for name, text in public_files().items() if name != "batch.csv") == 10
    assert rows_of("study/private/questions.csv") == drafts


def test_a_filled_in_batch_scores_and_an_unknown_item_is_named(story_runs):
    narrkit.create_study("pairwise", *story_runs, out="study", raters=2)
    rows = rows_of("study/public/batch.csv")
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    for row in rows:
        row |= {"rater": row["sheet"], "answer": "b" if "choose B" in row["directions"] else "a"}
    save("filled.csv", rows)
    assert {(one["wins_a"], one["wins_b"]) for one in narrkit.score_study("pairwise", "filled.csv", study="study")} == {
        (4, 4)
    }
    rows[1]["item"] = "sheet-001-x"
    save("filled.csv", rows)
    with pytest.raises(InputError, match="row 3 has the item 'sheet-001-x'"):
        narrkit.score_study("pairwise", "filled.csv", study="study")


def test_the_wrong_runs_are_refused_before_anything_is_written(story_runs):
    for kind, runs, message in (
        ("likert", story_runs, "not a reader's run"),
        ("pairwise", story_runs[:1], "at least two"),
    ):
        with pytest.raises(InputError, match=message):
            narrkit.create_study(kind, *runs, out="study")
    assert not Path("study").exists()


def test_drafts_draw_on_every_template():
    drafts = {draft for seed in range(30) for draft in draft_statements(STORIES["mill"], random.Random(seed))}
    for template in _TEMPLATES:
        fixed = max((piece.rpartition("}")[2] for piece in template.split("{")), key=len)
        assert any(fixed in draft for draft in drafts)
    assert "Anton could be removed, and the story would still make sense." in drafts
