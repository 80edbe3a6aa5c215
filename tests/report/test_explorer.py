"""The list of items, in a real browser."""

import json
from pathlib import Path

import narrkit
from narrkit.report import evidence
from narrkit.report.evidence import Citation, quotes_of
from reporting import edit, run, show, table, texts, unfold

MARKUP = "</script><img src=x onerror=alert(1)> $x^$ 𝔸 costs"


def questions(page):
    return texts(page, ".item > b")


def cite(folder, spans, **more):
    edit(f"{folder}/predictions.jsonl", lambda line: line.update(evidence=spans, **more))


def test_markup_stays_text_and_evidence_is_labelled_by_system(page):
    story = f"{MARKUP}. Dumplings were eaten. Nobody paid."
    table(2, story=lambda number: story, question=lambda number: MARKUP, kind=lambda number: f"{MARKUP}{number}")
    eaten = story.index("Dumplings")
    cite(run("first"), [[0, eaten - 1]])
    cite(run("<b>second", count=0), [[eaten, story.index(" Nobody")]])
    show(page, "first", "<b>second")
    assert questions(page) == [MARKUP] * 2
    unfold(page, "Passage")
    assert texts(page, ".passage > *") == [f"{MARKUP}.", "first", "Dumplings were eaten.", "<b>second"]
    page.get_by_role("button", name=f"{MARKUP}1").click()
    assert len(questions(page)) == 1


def test_a_book_is_left_out_but_for_the_cited_passages_with_their_chapters(page):
    filler = "The road went on. " * 1000
    book = f"{filler}Petra hid the key. {filler}Nobody cites the otter. {filler}Anton found\nthe key."
    spans = [[book.index(words), book.index(words) + len(words)] for words in ("Petra hid", "Anton found\nthe key.")]
    table(2)
    for name, own, chapters in (("both", spans, ["Chapter 2", "Chapter 9"]), ("one", spans[1:], [None])):
        cite(run(name), own, chapters=chapters, found=name == "both")
        edit(f"{name}/passages.jsonl", lambda passage: passage.update(text=book))
    show(page, "both", "one")
    assert "otter" not in Path("report.html").read_text()
    unfold(page, "Evidence")
    assert texts(page, ".cited-by, cite, mark") == [
        *("both", "Chapter 2", "Petra hid", "Chapter 9", "Anton found the key."),
        *("one", "Anton found the key."),
    ]
    assert texts(page, ".item .row")[2] == "one Petra a guess: not found in the story 100.00"
    page.get_by_label("Search").fill("found the key")
    assert len(questions(page)) == 2


def test_quotes_share_a_fixed_size_and_say_when_they_are_cut(monkeypatch):
    monkeypatch.setattr(evidence, "_QUOTE_BUDGET", 50_000)
    citations = [Citation("book", start, start + 2000, None) for start in range(100)]
    quotes = quotes_of(citations * 2, {"book": "word " * 10_000}).values()
    assert sum(len(quote.cited) for quote in quotes) == 50_000
    assert {quote.after for quote in quotes} == {" … (1,500 more characters)"}


def test_search_finds_a_phrase_across_line_breaks_and_curly_quotes(page):
    stories = ["“Don’t go,”\r\nsaid   the miller’s\nwife.", "Zoë's goat ran.", "The miller's wife"]
    show(page, run("ours", table(3, story=stories.__getitem__)))
    for phrase, found in (
        ("\"don't go,\" said the miller's wife", [0]),
        ("ZOE’S GOAT", [1]),
        ("miller's wife", [0, 2]),
    ):
        page.get_by_label("Search").fill(phrase)
        assert questions(page) == [f"Question {number}?" for number in found]


def test_items_are_paged_filtered_and_sorted_and_back_returns_to_each_view(page):
    table(60, half=lambda number: ["even", "odd"][number % 2])
    show(page, run("all"), run("most", count=57))
    views = [questions(page)]
    assert views[0] == [f"Question {number}?" for number in range(25)]

    def note_view(first, count):
        views.append(questions(page))
        assert (views[-1][0], len(views[-1])) == (f"Question {first}?", count)

    page.get_by_role("button", name="Next").last.click()
    note_view(25, 25)
    assert 0 <= page.locator(".item").first.bounding_box()["y"] < 300
    page.get_by_label("Slice").select_option(label="odd (30)")
    note_view(1, 25)
    page.get_by_label("Order").select_option("disagreement")
    note_view(57, 25)
    page.get_by_label("Search").press_sequentially("tion 3")
    note_view(3, 6)
    page.reload()
    assert questions(page) == views.pop()
    for view in reversed(views):
        page.go_back()
        assert questions(page) == view
    assert (page.get_by_label("Search").input_value(), page.get_by_label("Slice").input_value()) == ("", "")


def test_multiple_choice_shows_the_options_and_each_pick(page):
    table(2, choices=lambda number: ["some wrong words", "Petra", "Anton"])
    show(page, run("right", evaluator="accuracy"), run("wrong", evaluator="accuracy", count=0))
    assert texts(page, ".item:first-child li") == ["some wrong words", "Petra ✓ correct", "Anton"]
    assert texts(page, ".item:first-child .row") == ["right B. Petra 100.00", "wrong A. some wrong words 0.00"]


def test_right_to_left_text_runs_from_the_right(page):
    show(page, run("ours", table(2, question=["מי גנב את העז?", "Who?"].__getitem__), text="الملك."))
    directions = page.evaluate(
        "[...document.querySelectorAll('.item > b, .output .text')].map(text => getComputedStyle(text).direction)"
    )
    assert directions == ["rtl", "rtl", "ltr", "rtl"]


def test_answers_made_elsewhere_stand_beside_a_run_on_a_corpus_metric(page, cli):
    table(answer=lambda number: f"Petra sold mill number {number} today")
    rows = [json.loads(line) for line in Path("table.jsonl").read_text().splitlines()]
    answers = [row | {"prediction": row["answer"].replace("today", "then")} for row in reversed(rows)]
    Path("theirs.jsonl").write_text("\n".join(map(json.dumps, answers)))
    assert cli("score", "--predictions", "theirs.jsonl", "--out", "theirs", "evaluator=[bleu]").status == 0
    show(page, "theirs", run("ours", evaluator="bleu", text="Petra sold mill number {} today"))
    metric = narrkit.Run("ours").main_metric
    (test,) = narrkit.compare("ours", "theirs", metric=metric)
    assert texts(page, ".headline") == [f"ours is best on {metric}, {test.difference:.2f} ahead of theirs.jsonl."]
    assert texts(page, ".score-name")[0] == f"{metric} of the item alone, higher is better"
    assert texts(page, ".item:first-child .output")[1:] == [
        f"Petra sold mill number 0 {day}" for day in ("today", "then")
    ]
    narrkit.create_study("likert", "theirs", "ours", out="study")
    assert "number 0 then" in Path("study/public/batch.csv").read_text()


def test_a_column_that_differs_between_systems_files_is_a_slice_of_each(page):
    for name, wrong, sure in (("first", [0, 1], [2, 3, 4]), ("second", [0], [0, 5])):
        table(
            6,
            f"{name}.jsonl",
            prediction=lambda number, wrong=wrong: "Anton" if number in wrong else "Petra",
            confidence=lambda number, sure=sure: "high" if number in sure else "low",
            half=lambda number: "ab"[number % 2],
        )
        narrkit.score(predictions=f"{name}.jsonl", evaluator="exact-match", out=name)
    show(page, "first", "second")
    assert texts(page, ".result header b") == ["table"]
    assert sorted(texts(page, ".slice summary b")) == [
        *("By confidence in first.jsonl", "By confidence in second.jsonl", "By half")
    ]
    for name, sure in (("first", [2, 3, 4]), ("second", [0, 5])):
        chart = page.locator(".slice", has_text=f"confidence in {name}")
        assert texts(chart, ".name") == [f"{name}.jsonl"] * 2
        assert texts(chart, ".group")[0] == f"high n = {len(sure)}"
        chart.get_by_role("button", name="high").click()
        assert questions(page) == [f"Question {number}?" for number in sure]
    assert texts(page, ".item:first-child .who")[1:] == ["second.jsonl confidence: high", "first.jsonl confidence: low"]
    about = texts(page, ".about")[0]
    assert "half: a" in about and "confidence" not in about

    show(page, "second", "first", run("ours", table(6, "quiz.jsonl")))
    assert texts(page, ".result header b") == ["quiz.jsonl"]


def test_one_systems_failed_items_and_worst_scores_can_be_listed(page):
    table(6)
    show(page, run("early", fails_on=["1"], count=5), run("late", fails_on=["3", "4"]), run("sound"))
    assert texts(page, "[name=filter] > option")[1:] == [
        "Failed items (3)",
        "Failed in early (1)",
        "Failed in late (2)",
    ]
    page.get_by_label("Slice").select_option(label="Failed in late (2)")
    assert questions(page) == ["Question 3?", "Question 4?"]
    page.get_by_label("Slice").select_option("")
    page.get_by_label("Order").select_option(label="Worst scores of early first")
    assert questions(page) == [f"Question {number}?" for number in (1, 5, 0, 2, 3, 4)]


def test_search_shows_its_hits_wherever_they_are_folded_and_skips_slice_labels(page, story_runs):
    def hits(phrase, section=0):
        page.get_by_label("Search").nth(section).fill(phrase)
        return page.locator(".explorer").nth(section).locator(".hit:visible").all_text_contents()

    def rewrite(line):
        if line["id"] == narrkit.Run("sysbeta").predictions()[2]["id"]:
            line["steps"][0]["question"] = "Whose lantern?"
            line["steps"][0]["candidates"][1].update(text="An otter swam.", question="Which river?")
            line["finished"] = False

    story = f"{'The road went on. ' * 200}𝔸 Zoe\u0308’s ﬁne goat — (a pet) ran.{' So it went.' * 200}"
    table(3, story=lambda number: story if number else "A goat.", genre=lambda number: ["fable", "myth"][number % 2])
    cite(run("ours", count=1, text=f"{'and so on ' * 200}Tolvin"), [[0, 1]])
    edit("ours/predictions.jsonl", lambda line: line["id"] == "0" or line.update(evidence=[[0, story.index(" goat")]]))
    edit("ours/passages.jsonl", lambda passage: passage["text"] == "A goat." or passage.update(text=story))
    edit("sysbeta/predictions.jsonl", rewrite)
    show(page, "ours", *story_runs)

    assert (hits("fable"), texts(page, "#items-1 .count")[0]) == ([], "Nothing found")
    assert hits("TION 1") == ["tion 1"]
    assert hits("tolvin") == ["Tolvin"]
    assert page.locator(".clamped").count() == 0
    assert hits("zoë's fine goat - (a") == ["Zoe\u0308’s ﬁne", " goat — (a"] * 2
    passage, hit = (page.locator(selector).first.bounding_box() for selector in (".passage", ".hit"))
    assert passage["y"] < hit["y"] < passage["y"] + passage["height"] < passage["y"] + 200
    assert hits("so on") == ["so on"] * 200
    assert hits("wrong") == ["wrong"] * 2
    assert hits("n") and page.locator("#items-1 details[open]").count() == 0
    page.locator("#items-1 .item").nth(1).get_by_text("Passage").click()
    page.wait_for_selector(".passage .hit")

    for phrase in ("Whose lantern", "otter", "Which river"):
        assert hits(phrase, section=1) == [phrase]
        assert texts(page, "#items-2 .item > b") == ["Petra sold mill 2."]
    assert texts(page, "#items-2 .output > small") == ["unfinished: the model gave no usable next step"]


def test_numeric_slices_are_in_order_and_the_focus_follows_a_choice(page):
    ages, chapters = ["-5", "-1.5", "2", "10", "1,200", "unknown"], [f"Chapter {number}" for number in range(3, 13)]
    table(30, age=lambda number: ages[number % 6], chapter=lambda number: chapters[min(number, 9)])
    show(page, run("ours"))
    assert texts(page, ".slice .group bdi") == [*ages, *chapters[:7], chapters[9], "", ""]
    options = [option.rpartition(" ")[0] for option in texts(page, "optgroup:is([label=age], [label=chapter]) option")]
    assert options == ages + chapters

    page.get_by_role("button", name="Next").last.press("Enter")  # to the last page, where it is disabled
    assert texts(page, ":focus") == ["Items table.jsonl"]
    page.get_by_role("button", name="1,200").press("Enter")
    assert questions(page) == [f"Question {number}?" for number in range(4, 30, 6)]
    page.keyboard.press("Tab")
    assert page.locator(":focus").get_attribute("aria-label") == "Search"


def test_long_answers_are_folded_and_right_to_left_options_fit_a_phone(page):
    options = ["המלך הזקן גנב את העז " * 4 + "בלילה", "الملكة"]
    table(2, choices=lambda number: options, answer=lambda number: options[1], kind=lambda number: options[number])
    runs = [run(name, evaluator="accuracy", text=options[1]) for name in ("brief", "endless")]
    edit("endless/predictions.jsonl", lambda line: line.update(prediction="and so on " * 500))
    page.set_viewport_size({"width": 360, "height": 700})
    show(page, *runs)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    choices, option = (page.locator(selector).first.bounding_box() for selector in (".choices", ".choices li"))
    room_for_the_letter = choices["x"] + choices["width"] - option["x"] - option["width"]
    assert room_for_the_letter > 20
    assert page.locator(".output .text").first.evaluate("pick => getComputedStyle(pick).direction") == "rtl"

    answer = page.locator(".item .output").nth(1)
    assert answer.bounding_box()["height"] < 200
    answer.get_by_role("button", name="Show all 5,000 characters").click()
    assert answer.bounding_box()["height"] > 1000
    answer.get_by_role("button", name="Show less").click()
    assert answer.bounding_box()["height"] < 200
