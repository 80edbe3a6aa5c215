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
