"""Plays the raters of a study: in a browser, or by filling in the batch."""

import csv
from pathlib import Path

import narrkit
from narrkit.studies.entropy import SCREENER

PHONE = {"width": 375, "height": 667}
SCREENER_ANSWERS = {item.prompt: item.expected for item in SCREENER.items}


def sheet_address(number=1, study="study"):
    return Path(f"{study}/public/sheet-{number:03}.html").resolve().as_uri()


def attentive(text, prompt):
    """Passes every check, and otherwise prefers the rainy story."""
    if "For this pair only" in text:
        return "A" if "choose A" in text else "B"
    return "A" if text.index("Rain") < text.index("A fox") else "B"


def give_name(page, name):
    page.get_by_label("Your name or ID").fill(name)
    page.get_by_role("button", name="Start").click()


def come_back(page, name):
    give_name(page, name)
    page.get_by_role("button", name="Yes, continue").click()


def contrary(text, prompt):
    """Passes every check, and otherwise prefers the story with the fox."""
    if "For this pair only" in text:
        return attentive(text, prompt)
    return "B" if attentive(text, prompt) == "A" else "A"


def answer(page, choose=attentive, count=None):
    """Answers the first `count` questions of the open sheet with `choose(the part's text, the prompt)`."""
    assert page.locator("fieldset").first.is_visible()
    asked = page.evaluate(
        "[...document.querySelectorAll('fieldset')].map(set => "
        "[set.closest('section').textContent, set.querySelector('legend').textContent])"
    )
    page.evaluate(
        "answers => answers.forEach((answer, index) => "
        "document.querySelectorAll('fieldset')[index].querySelector(`input[value='${answer}']`).click())",
        [choose(text, prompt) for text, prompt in asked[:count]],
    )


def checked(page):
    """The answer to each question, or None."""
    return page.evaluate(
        "[...document.querySelectorAll('fieldset')].map(set => set.querySelector(':checked')?.value ?? null)"
    )


def wins():
    """The wins of sysalpha and of sysbeta on the first question."""
    first = narrkit.score_study("pairwise", "responses", study="study")[0]
    by_system = {first["a"]: first["wins_a"], first["b"]: first["wins_b"]}
    return by_system["sysalpha"], by_system["sysbeta"]


def download(page, prefix=""):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    file = Path("responses", prefix + started.value.suggested_filename)
    started.value.save_as(file)
    return file


def rows_of(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def save(file, rows):
    Path(file).parent.mkdir(exist_ok=True)
    with Path(file).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])


def filled_batch(choose, sheets=None):
    """The batch's rows on some sheets, each sheet's answered by a rater of its own with `choose(row)`."""
    rows = []
    for row in rows_of("study/public/batch.csv"):
        if sheets is None or int(row["sheet"][-3:]) in sheets:
            rows.append(row | {"rater": row["sheet"], "answer": SCREENER_ANSWERS.get(row["question"]) or choose(row)})
    return rows
