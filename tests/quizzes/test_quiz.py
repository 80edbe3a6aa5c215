import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import narrkit
from narrkit import Answer, Questioner, Reader, WrittenQuestion
from narrkit.quizzes.filters import is_usable, repeats
from samples import QUIZ, STORIES

BOOK = "PREFACE\n\nThe editor reveals that the mouse did it.\n\n" + "\n\n".join(
    f"CHAPTER {number}\n\n{text} {'It rained on. ' * 15}" for number, text in enumerate(STORIES.values(), start=1)
)


@dataclass
class FromTheSamples(Questioner):
    """Gives a story's sample questions in turn."""

    requests: list = field(default_factory=list)

    def write(self, requests):
        written = []
        for request in requests:
            own = [WrittenQuestion(text, answer) for name, text, answer in QUIZ if STORIES[name] in request.passage]
            turn = sum(earlier.passage == request.passage for earlier in self.requests)
            written.append(own[turn % len(own)] if own else WrittenQuestion("", ""))
            self.requests.append(request)
        return written


@dataclass
class Knowing(Reader):
    wrong_on: str = ""

    def answer(self, questions):
        known = {text: answer for _, text, answer in QUIZ} | {self.wrong_on: "a zebra"}
        return [Answer(known[question.text]) for question in questions]


def quiz_on(story=BOOK, **settings):
    return narrkit.quiz(story, **{"questioner": FromTheSamples(), "reader": Knowing(), **settings})


@pytest.fixture
def command(cli, add_plugin, tmp_path):
    add_plugin({"samples": FromTheSamples, "knowing": Knowing})
    (tmp_path / "book.txt").write_text(BOOK, encoding="utf-8")
    return lambda *words: cli("quiz", "book.txt", "questioner=samples", "reader=knowing", *words)


def test_questions_are_spread_over_the_story_and_the_elements():
    questioner = FromTheSamples()
    questions = quiz_on(count=6, questioner=questioner)
    assert [one.chapter for one in questions] == [f"CHAPTER {number}" for number in range(1, 7)]
    assert len({request.element for request in questioner.requests}) == 6
    assert (questions[3].element, questions[3].evidence[0].text) == ("setting", "The string snapped over the marsh.")
    assert all(BOOK[span.start : span.end] == span.text for one in questions for span in one.evidence)
    assert not any("editor" in request.passage for request in questioner.requests)


def test_a_story_with_too_few_good_questions_gives_those_and_says_so(caplog):
    questions = quiz_on(count=20, reader=Knowing(wrong_on="Who lost her goat?"))
    assert [one.question for one in questions] == [text for _, text, _ in QUIZ if text != "Who lost her goat?"]
    assert "only 6 of the 20 questions" in caplog.text


def test_a_question_is_dropped_unless_the_reader_is_sure_that_the_passage_answers_it():
    class Doubting(Knowing):
        def answerability(self, questions):
            return [0.9 if "goat" in question.passage else 1.0 for question in questions]

    chapters = {one.chapter for one in quiz_on(count=6, reader=Doubting())}
    assert chapters == {f"CHAPTER {number}" for number in (1, 3, 4, 5, 6)}


def test_a_stretch_with_no_good_question_is_made_up_for_by_another():
    questions = quiz_on(count=6, reader=Knowing(wrong_on="What did the smith melt?"))
    assert len({one.question for one in questions}) == 6
    assert "CHAPTER 3" not in {one.chapter for one in questions}


def test_only_the_chosen_chapters_reach_a_model():
    questioner = FromTheSamples()
    assert [one.chapter for one in quiz_on(start=3, until=4, questioner=questioner)] == ["CHAPTER 3", "CHAPTER 4"]
    shown = " ".join(request.passage for request in questioner.requests)
    assert [name for name, text in STORIES.items() if text in shown] == ["bell", "kite"]
    assert quiz_on(start="60%")[0].chapter == "CHAPTER 5"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"start": 4, "until": 3}, "past the place"),
        ({"start": 9}, "No chapter is '9'"),
        ({"start": "120%"}, "out of range"),
        ({"count": 0}, "count"),
        ({"count": 10**6}, "at most 500"),
    ],
)
def test_a_wrong_place_or_count_is_refused(settings, message):
    with pytest.raises(narrkit.InputError, match=message):
        quiz_on(**settings)


@pytest.mark.parametrize(
    ("question", "answer", "usable"),
    [
        ("Why did the king sell his horse?", "he was poor", True),
        ("How did Petra feel when she saw it?", "glad", True),
        ("Why did he sell the horse?", "he was poor", False),
        ("What did Petra give him?", "a goat", False),
        ("What is the title of the passage?", "The Mill", False),
        ("Who owned Petra's mill?", "Petra", False),
        ("Who sold the mill?", "he", False),
        ("What will Petra do?", "(iii)", False),
        ("Petra sold the mill.", "a merchant", False),
    ],
)
def test_a_question_must_stand_alone_and_keep_its_answer(question, answer, usable):
    assert is_usable(WrittenQuestion(question, answer)) == usable


def test_one_fact_is_asked_once():
    kept = [WrittenQuestion("Who owned the mill?", "Petra")]
    assert repeats(WrittenQuestion("What did Petra own?", "a mill"), kept)
    assert not repeats(WrittenQuestion("Why did Petra sell the mill?", "to see the sea"), kept)


@pytest.mark.parametrize("file", ["quiz.csv", "quiz.xlsx"])
def test_the_table_is_read_back_by_eval_and_never_overwritten(command, file):
    result = command("--count", "6", "--out", file, "--json")
    assert {"question", "answer", "element", "evidence", "chapter"} == json.loads(result.out)[0].keys()
    run = narrkit.evaluate(file, reader=Knowing())
    assert (run.results["n"], run.metrics["exact_match"]["value"]) == (6, 100)
    assert "setting" in run.results["slices"]["element"]
    saved = Path(file).read_bytes()
    assert (command("--out", file).status, Path(file).read_bytes()) == (2, saved)


def test_no_question_at_all_is_a_failure(command):
    Path("book.txt").write_text("It rained. It rained again.")
    result = command("--out", "quiz.csv")
    assert (result.status, Path("quiz.csv").exists(), "No question passed" in result.err) == (1, False, True)


def test_the_page_has_the_key_on_a_sheet_of_its_own_and_text_stays_text(page):
    import openpyxl
    import pypdf

    text = "=1+1 <img src=x onerror=alert(1)>"
    questions = [narrkit.QuizQuestion(f"{text}?", "Petra", "action", (narrkit.Span(0, 1, text),), text)]
    for file in ("quiz.html", "quiz.xlsx"):
        narrkit.save_quiz(questions, file, title=text)
    page.goto(Path("quiz.html").resolve().as_uri())
    assert (page.locator("img").count(), page.locator("#questions li").inner_text().strip()) == (0, f"{text}?")
    page.pdf(path="quiz.pdf")
    assert ["Petra" in sheet.extract_text() for sheet in pypdf.PdfReader("quiz.pdf").pages] == [False, True]
    assert openpyxl.load_workbook("quiz.xlsx").active["A2"].data_type == "s"
