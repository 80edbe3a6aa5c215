from dataclasses import dataclass, field

import pytest

import narrkit
from narrkit import Answer, Reader
from samples import FILLER, NOVEL, STORIES

TWO_BOOKS = "\n\n".join(
    f"BOOK {book}\n\nCHAPTER I\n\n{STORIES[first]} {FILLER}\n\nCHAPTER II\n\n{STORIES[second]} {FILLER}"
    for book, first, second in [("I", "mill", "goat"), ("II", "bell", "kite")]
)


@dataclass
class Noting(Reader):
    """Takes a story of any length, and answers with the first of the sample stories that it is shown."""

    room: int = 10**9
    given: list = field(default_factory=list)

    def fits(self, question):
        return len(question.passage) <= self.room

    def answer(self, questions):
        self.given += questions
        return [Answer(next((text for text in STORIES.values() if text in one.passage), "rain")) for one in questions]


def stories_read(story, question, **settings):
    reader = Noting()
    answer = narrkit.ask(story, question, reader=reader, **settings)
    (given,) = reader.given
    assert all(story[span.start : span.end] == span.text for span in answer.evidence)
    return [name for name, text in STORIES.items() if text in given.passage], answer


@pytest.mark.parametrize(
    "place", ["chapter 4", "Chapter IV", "chapter four", "ch. 4", "the fourth chapter", "the 4th chapter"]
)
def test_a_chapter_that_is_named_is_all_that_is_read(place):
    names, answer = stories_read(NOVEL, f"What happens in {place}?")
    assert (names, answer.found, answer.evidence[0].chapter) == (["kite"], True, "CHAPTER IV. The Kite")


@pytest.mark.parametrize(
    ("place", "names"),
    [
        ("chapter 1 of book 2", ["bell"]),
        ("Book I, Chapter 2", ["goat"]),
        ("book two", ["bell", "kite"]),
        ("the last chapter", ["kite"]),
        ("the final chapter of book 1", ["goat"]),
    ],
)
def test_a_part_tells_chapters_of_one_number_apart(place, names):
    assert stories_read(TWO_BOOKS, f"What happens in {place}?")[0] == names


@pytest.mark.parametrize(
    "question",
    [
        "Who left after book 1?",
        "Who is in book 1 and book 2?",
        "Who is in book 1 or 2?",
        "Who is in the chapter I read?",
        "Why did he book two rooms?",
        "What is the first act of the king?",
    ],
)
def test_a_question_that_names_no_single_place_is_asked_of_the_whole_story(question):
    assert stories_read(TWO_BOOKS, question)[0] == ["mill", "goat", "bell", "kite"]


def test_a_chapter_that_is_unread_or_ambiguous_gives_no_found_answer(caplog):
    names, answer = stories_read(NOVEL, "What happens in chapter 4?", until=2)
    assert (names, answer.found) == (["mill", "goat"], False)
    assert not stories_read(TWO_BOOKS, "What happens in chapter 2?")[1].found
    assert "no chapter 4 in what is read" in caplog.text
    assert "more than one chapter 2" in caplog.text


@pytest.mark.parametrize(
    ("question", "name"),
    [("How does the story end?", "kite"), ("How does the book begin?", "mill"), ("How does chapter 1 end?", "goat")],
)
def test_the_end_and_the_beginning_are_read_where_they_are(question, name):
    mill, goat, bell, kite = (STORIES[name] for name in ("mill", "goat", "bell", "kite"))
    story = f"CHAPTER I\n\n{mill} {FILLER} {goat}\n\nCHAPTER II\n\n{bell} {FILLER} {kite}"
    story = f"PREFACE\n\n{STORIES['well']} {FILLER}\n\n{story}\n\nNOTES\n\n{FILLER} {STORIES['loom']}"
    answer = narrkit.ask(story, question, reader=Noting(room=2000))
    (span,) = answer.evidence
    assert (answer.text, answer.found) == (STORIES[name], True)
    assert story[span.start : span.end] == span.text
    assert span.text in STORIES[name]


GUESTS = "\n\n".join(
    [
        f"CHAPTER I. Mr. Voss Arrives\n\n{FILLER * 3} Then came Mrs. Voss, a painter. {FILLER * 3}",
        f"CHAPTER II\n\n{FILLER * 3} Late at night came Mr.\nVoss, a miller. {FILLER * 3}",
        f"CHAPTER III\n\n{'They all thanked Mr. Voss. ' * 200}",
    ]
)


@dataclass
class Saying(Noting):
    text: str = "a miller"

    def answer(self, questions):
        self.given += questions
        return [Answer(self.text) for _ in questions]


@pytest.mark.parametrize("question", ["Who is Mr. Voss?", "who was mr voss", "Who’s Mr Voss?"])
def test_who_someone_is_is_read_where_they_are_first_mentioned(question):
    reader = Saying(room=2000)
    answer = narrkit.ask(GUESTS, question, reader=reader)
    (given,) = reader.given
    assert "a miller" in given.passage
    assert "thanked" not in given.passage
    assert (answer.found, answer.evidence[0].chapter) == (True, "CHAPTER II")
    assert "a miller" in GUESTS[answer.evidence[0].start : answer.evidence[0].end]


def test_another_name_does_not_say_who_someone_is():
    assert not narrkit.ask(GUESTS, "Who is Mr. Voss?", reader=Saying(room=2000, text="Mrs. Voss")).found


@pytest.mark.parametrize("question", ["Who is late?", "Who is Mr. Voss's wife?", "Who is thanking Mr. Voss?"])
def test_any_other_question_on_who_is_voted_on(question):
    reader = Saying(room=2000)
    narrkit.ask(GUESTS, question, reader=reader)
    assert len(reader.given) > 1
