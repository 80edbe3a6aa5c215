"""Finding the chapters of a plain text or of Markdown, and reading no further than one of them."""

import json
from pathlib import Path

import pytest

import narrkit
from book_files import read_until
from narrkit import InputError
from narrkit.documents.structure.labels import read_label

A, B, C, D = "Petra owned the mill.", "Anton carved a wheel.", "The king stole the goat.", "All was well again."


def book(*paragraphs):
    return "\n\n".join(paragraphs)


def markdown(*paragraphs):
    Path("a.md").write_text(book(*paragraphs))
    return Path("a.md")


def events(story, until=None):
    passage = read_until(story, until)
    return [event for event in (A, B, C, D) if event in passage]


def keys(story):
    return [chapter.until for chapter in narrkit.chapters(story)]


@pytest.mark.parametrize(
    ("heading", "word", "number", "title"),
    [
        ("CHAPTER XLIX.—The Mill", "chapter", 49, "The Mill"),
        ("Chapter Twenty-One", "chapter", 21, ""),
        ("Chapter One Hundred and Twelve: Rain", "chapter", 112, "Rain"),
        ("BOOK THE SECOND", "book", 2, ""),
        ("The Thirty-Third Chapter", "chapter", 33, ""),
        ("Ch.7", "chapter", 7, ""),
        ("_IV_", "", 4, ""),
        ("Two Brothers", "", None, "Two Brothers"),
        ("One-Eyed Hans", "", None, "One-Eyed Hans"),
        ("The First Letter", "", None, "The First Letter"),
        ("Particulars", "", None, "Particulars"),
        ("1.2 Rain", "", None, "1.2 Rain"),
    ],
)
def test_a_heading_is_a_word_a_number_and_a_title(heading, word, number, title):
    label = read_label(heading)
    assert (label.word, label.number, label.title) == (word, number, title)


@pytest.mark.parametrize(
    "headings",
    [
        ("Chapter 1", "Chapter 2", "Chapter 3 in which a goat is lost", "Chapter 4"),
        ("Chapter 1", "Chapter 2", "Chapter 3, in which a goat is lost.", "Chapter 4"),
        ("Chapter 1 in which it rains", "Chapter 2 in which it snows", "Chapter 3 in which it ends", "Epilogue"),
        ("chapter 1", "chapter 2", "chapter 3", "chapter 4"),
        ("CHAPTER I.", "CHAPTER II.", "III.", "CHAPTER IV."),
        ("CHAPTER THE FIRST", "CHAPTER THE SECOND", "CHAPTER THE LAST", "APPENDIX"),
        ("First Chapter", "Second Chapter", "Third Chapter", "Fourth Chapter"),
        ("ONE", "TWO", "THREE", "FOUR"),
        ("- 1 -", "- 2 -", "- 3 -", "- 4 -"),
        ("1. The Mill", "2. The Wheel", "3. The Thief", "4. Home"),
        ("1. The mill", "2. Anton's wheel.", "3. Who stole it?", "4. Home"),
        ("I\nThe Mill", "II\nThe Wheel", "III\nThe Thief", "IV\nHome"),
        ("I. The Mill", "II", "III. The Thief", "IV"),
        ("Stave One", "Stave Two", "Stave Three", "Stave Four"),
        ("BOOK I", "BOOK II", "BOOK III", "BOOK IV"),
        ("THE MILL", "THE WHEEL", "THE THIEF", "HOME"),
        ("The Mill", "The Wheel", "Who Stole It?", "Home"),
        ("Chapter 1\n=========", "Chapter 2\n=========", "Chapter 3\n=========", "Chapter 4\n========="),
        ("## Chapter 1", "## Chapter 2", "## Chapter 3", "## Chapter 4"),
        ("Chapter 1", "Chapter 2", "Interlude", "Chapter 3"),
        ("Chapter 1", "Chapter 2", "Epilogue: Ten Years On", "Notes"),
        ("Chapter 1", "Chapter 2", "PART TWO", "Chapter 3"),
        ("Chapter 1", "Chapter 2", "About the Author", "Acknowledgements"),
    ],
    ids=lambda headings: headings[2],
)
def test_until_2_reads_two_chapters_however_they_are_headed(headings):
    text = book(*(f"{heading}\n\n{event}" for heading, event in zip(headings, (A, B, C, D), strict=True)))
    for saved in (text, text.replace("\n", "\r\n"), f"THE TALE\n\nby Ann Author\n\n{text}"):
        assert read_until(saved, 2).endswith(B)
        assert events(saved, 2) == [A, B]
        assert events(saved) == [A, B, C, D]


@pytest.mark.parametrize("headings", [("Chapter 1", "Chapter 2", "Chapter 3"), ("I", "II", "III")])
def test_a_text_with_no_blank_lines_has_chapters(headings):
    text = "\n".join(f"{heading}\n{event}" for heading, event in zip(headings, (A, B, C), strict=True))
    assert events(text, 2) == [A, B]


@pytest.mark.parametrize(
    "inside",
    [
        "Chapter 3 was dull, she thought.",
        "She had read as far as\nChapter 3. Then she slept.",
        "She read\nPart one. Then\nChapter 7 was dull.",
        "1. Eggs\n2. Milk\n3. Flour",
        "LETTER I\n\nMy dear Sir,\n\nI write in haste.\n\nPetra",
        "Notes\n\nShe kept them in a box.",
        "THE FLOOD",
        "1848",
        "Illustrations",
        "* * *",
        "Chapter 1\n\nSo began the book that he was writing.",
        "Chapter 2 (continued)",
    ],
)
def test_what_stands_inside_a_chapter_does_not_end_it(inside, caplog):
    text = book("Chapter 1", A, "Chapter 2", "It rained.", inside, B, "Chapter 3", C)
    assert keys(text) == ["Chapter 1", "Chapter 2", "Chapter 3"]
    assert events(text, 2) == [A, B]
    assert "reading stops" not in caplog.text


@pytest.mark.parametrize(
    "contents",
    [
        "CONTENTS\n\nI. The Mill\nII. The Wheel\nIII. The Thief Hangs",
        "Contents\n\nCHAPTER   PAGE\n1 The Mill . . . 1\n2 The Wheel . . . 9\n3 The Thief Hangs . . . 20",
        "Table of Contents\nThe Mill\nThe Wheel\nThe Thief Hangs",
        "Chapter 1: The Mill\nChapter 2: The Wheel\nChapter 3: The Thief Hangs",
        "The Mill\nThe Wheel\nThe Thief Hangs",
        "The Mill ..... 1\nThe Wheel ..... 9\nThe Thief Hangs ..... 20",
        "Contents\n\nChapter 1\nThe Mill\n\nChapter 2\nThe Wheel\n\nChapter 3\nThe Thief Hangs",
        "Contents\n\nCHAPTER I\n\nA--mill.\n\nCHAPTER II\n\nA--wheel.\n\nCHAPTER III\n\nNight--the thief hangs.",
        "Contents\n\n1. The Mill\n2. The Wheel\n3. The Thief\n   hangs at last\nEpilogue: He Hangs",
        "Contents\n\n1. The Mill\n2. The Wheel\n3. The Thief Hangs\n4. A Chapter That This Sample Lacks: He Hangs",
        "Contents\n\n1\n\nThe Mill\n\n5\n\n2\n\nThe Wheel\n\n9\n\n3\n\nThe Thief Hangs\n\n20",
        "LIST OF ILLUSTRATIONS\n\nThe mill at dawn   4\nThe thief hangs\nfrom the oak   22",
    ],
)
@pytest.mark.parametrize("preface", [(), ("PREFACE", D)])
def test_a_table_of_contents_is_never_read(contents, preface):
    chapters = ("Chapter 1", "The Mill", A, "Chapter 2", "The Wheel", B, "Chapter 3", "The Thief Hangs", C)
    text = book("A TALE", contents, *preface, *chapters)
    assert keys(text) == ["Chapter 1", "Chapter 2", "Chapter 3"]
    assert read_until(text, 2) == book("A TALE", *preface, *chapters[:6])


@pytest.mark.parametrize("word", ["Chapter ", ""])
def test_end_notes_that_repeat_the_headings_are_back_matter(word):
    text = book(f"{word}1", A, f"{word}2", B, "NOTES", f"{word}1", C, f"{word}2", D)
    assert keys(text) == [f"{word}1", f"{word}2"]
    assert events(text, 2) == [A, B]


def test_contents_at_the_end_are_no_chapters():
    text = book("Chapter 1", A, "Chapter 2", B, "CONTENTS", "Chapter 1 . . . 1\nChapter 2 . . . 9")
    assert read_until(text) == read_until(text, 2) == book("Chapter 1", A, "Chapter 2", B)


PARTS = book("PART I", "CHAPTER I", A, "CHAPTER II. Home", B, "PART II. Winter", "CHAPTER I", C, "CHAPTER II. Home", D)


@pytest.mark.parametrize(
    ("until", "count"),
    [
        ("Part 1, Chapter 2", 2),
        ("part two chapter one", 3),
        ("Chapter 1 of Part 2", 3),
        ("Book II, ch. 1", 3),
        ("2.1", 3),
        ("Winter, Chapter 1", 3),
        ("Part 1, Home", 2),
        ("Part One", 2),
        ("winter", 4),
    ],
)
def test_a_chapter_is_named_with_its_part(until, count):
    assert events(PARTS, until) == [A, B, C, D][:count]


@pytest.mark.parametrize("until", [2, "Chapter 2", "Home"])
def test_a_number_or_title_that_occurs_twice_asks_which(until):
    with pytest.raises(InputError, match=r"More than one.*'PART I, CHAPTER II', 'PART II, CHAPTER II'"):
        read_until(PARTS, until)


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (("Chapter 1", "Chapter 2", "Chapter 2", "Chapter 4"), "Chapter 1|Chapter 2 (1)|Chapter 2 (2)|Chapter 4"),
        (("Letter 1", "Letter 2", "Chapter 1", "Chapter 2"), "Letter 1|Letter 2|Chapter 1|Chapter 2"),
        (("Prologue", "I", "II", "Epilogue"), "Prologue|I|II|Epilogue"),
        (("I\n\n1", "2", "II\n\n3", "4"), "1|2|3|4"),
        (("ACT I\n\nSCENE I", "SCENE II", "ACT II\n\nSCENE I", "SCENE II"), None),
        (("Book 1, Chapter 1", "Book 1, Chapter 2", "Book 2, Chapter 1", "Book 2, Chapter 2"), None),
        (
            ("VOL. I\n\nBOOK I\n\nI", "BOOK II\n\nI", "VOL. II\n\nBOOK I\n\nI", "II"),
            "VOL. I, BOOK I, I|VOL. I, BOOK II, I|VOL. II, BOOK I, I|VOL. II, BOOK I, II",
        ),
    ],
)
def test_each_listed_key_reads_to_the_end_of_its_chapter(headings, expected):
    text = book(*(f"{heading}\n\n{event}" for heading, event in zip(headings, (A, B, C, D), strict=True)))
    assert [events(text, key)[-1] for key in keys(text)] == [A, B, C, D]
    assert expected is None or keys(text) == expected.split("|")


@pytest.mark.parametrize("sections", [("1", "2"), ("Part 1", "Part 2")])
def test_numbered_sections_lie_inside_their_chapters(sections):
    first, second = sections
    word = "" if first == "1" else "CHAPTER "
    text = book(f"{word}I", first, A, second, B, f"{word}II", first, C, second, D)
    assert events(text, 1) == [A, B]


@pytest.mark.parametrize(
    ("inside", "read", "warning"),
    [
        ((B, "Chaptre Three", C), [A, B], "chapter 3, but a line looks like one"),
        ((B, C), [A, B], "anywhere after the first paragraph"),
    ],
)
def test_where_a_heading_is_missing_less_is_read_and_that_is_said(inside, read, warning, caplog):
    assert events(book("Chapter 1", A, "Chapter 2", *inside, "Chapter 4", D), 2) == read
    assert warning in caplog.text


def test_a_part_ends_where_its_chapters_start_again(caplog):
    text = book("Part 1", "Chapter 1", A, "Chapter 2", B, "Deuxième partie", "Chapter 1", C, "Chapter 2", D)
    assert events(text, "Part 1") == [A, B]
    assert "start again from 1" in caplog.text


def test_a_title_spaced_like_the_chapters_puts_the_cut_in_doubt(caplog):
    assert events(f"Chapter 1\n\n{A}\n\n\n\nChapter 2\n\n{B}\n\n\n\nTHE RETURN\n\n{C}", 2) == [A, B]
    assert "looks like the heading of another chapter" in caplog.text
    assert "RETURN" not in caplog.text


@pytest.mark.parametrize(
    ("text", "until"),
    [
        (book("Chapter 1", A, "Chapter 2", B, "The Return", C, "Chapter 3", D), 2),
        (book("Chapter 1", A, "Chapter 2", B, "The Return", C), 2),
        ("\n".join(["Chapter 1", A, "Chapter 2", B, "The Return", C, "Chapter 3", D]), 2),
        (book("Part 1", "Chapter 1", A, "The Return", "Chapter 2", B, "Chapter 3", C), "Part 1"),
        (book("Contents", "Mill\nWheel\nReturning\nHome", "Mill", A, "Wheel", B, "The Return", C, "Home", D), 3),
    ],
    ids=["between numbers", "last", "no blank lines", "over a part", "unlike its entry in the contents"],
)
def test_reading_past_a_line_that_may_begin_a_chapter_is_said(text, until, caplog):
    assert events(text, 1) == [A]
    caplog.clear()
    assert C in events(text, until)
    assert "was read as a subheading" in caplog.text
    assert "Return" not in caplog.text
    narrkit.chapters(text)
    assert "reads past them: The Return" in caplog.text


@pytest.mark.parametrize("until", [1, 3])
def test_subtitles_and_other_chapters_subheadings_bring_no_warning(until, caplog):
    read_until(book("Chapter 1: Rain", "The Mill", A, "Chapter 2", B, "The Return", C, "Chapter 3", D), until)
    assert not caplog.text


@pytest.mark.parametrize(
    ("paragraphs", "until"),
    [
        (("CHAPTER I", A, "CHAPTER II", B, "THE RETURN", C), 2),
        (("# Chapter 1", A, B, "**Interlude**", C, "# Chapter 2", D), 1),
        (("Chapter 1", A, B, "Chaptre Two", C, "Interlude", D, "Chapter 3", D), 1),
        (("Prologue", A, B, "Chaptre One", C, "Chapter 2", D, "Chapter 3", D), "Prologue"),
        (("Part 1", "Chapter 1", A, "Chapter 2", B, "Prat Two", "Chapter 3", C, "Part 3", "Chapter 4", D), "Part 1"),
        (("Part 1", "Chapter 1", A, B, "Chapter 2", C, "Part 3", "Chapter 3", D), "Part 1"),
    ],
    ids=["closing title", "plain interlude", "before an interlude", "first chapter", "misspelt part", "missing part"],
)
def test_reading_stops_before_a_chapter_or_part_that_was_missed(paragraphs, until, caplog):
    assert events(markdown(*paragraphs), until) == [A, B]
    assert "reading stops" in caplog.text


def test_a_subheading_is_not_taken_for_a_piece_of_a_later_title():
    text = book("Chapter 1", A, "The Flood", B, "Chapter 2: After the Flood", C)
    with pytest.raises(InputError, match="is a line inside a chapter"):
        read_until(text, "The Flood")
    assert events(text, "After the Flood") == [A, B, C]


@pytest.mark.parametrize(
    "headings",
    [
        ("# The Tale\n\n## The Mill", "### The flood", "## The Wheel"),
        ("# The Tale\n\nby Ann Author\n\n# Foreword\n\nIt is true.\n\n# The Mill", "## The flood", "# The Wheel"),
        ("# Dedication\n\nTo Ann.\n\n# Prologue\n\nIt snowed.\n\n# 1984", "## The flood", "# Seven Swans"),
        ("# Tale\n\nAnn Author\n\nPublic domain\n\n# Preface {-}\n\nTrue.\n\n# Mill", "## The flood", "# Wheel"),
        ("# Preface\n\nIt is true.\n\n## The Mill", "### The flood", "## The Wheel"),
        ("# Chapter 1\n\n# The Mill", "#### The flood", "# Chapter 2\n\n# The Wheel"),
        ("## The Mill\n\n### 1", "### 2", "## The Wheel"),
        ("# Spring\n\n## Chapter 1", "### The flood", "# Winter\n\n## Chapter 2"),
        ("# The Tale\n\n**Chapter 1**", "## The flood", "**Chapter 2**"),
        ("Chapter 1\n\n# The Mill", "## The flood", "Chapter 2\n\n# The Wheel"),
        ("# The Mill", "Chapter 2", "# The Wheel"),
        ("# Chapter 1", "## Chapter notes", "Chapter 2"),
        ("# Part One", "## The flood", "# Part Two"),
        ("---\ntitle: The Tale\n---\n\n## The Mill", "### The flood", "## The Wheel"),
    ],
    ids=lambda headings: headings[0],
)
def test_marked_headings_make_a_tree(headings):
    first, subheading, second = headings
    assert read_until(markdown(first, A, subheading, B, second, C), 1).endswith(B)


def test_titled_chapters_are_counted_through_their_parts():
    story = markdown("# Spring", "## Rain", A, "## Notes", B, "# Winter", "## Rain", C, "## Snow", D)
    assert keys(story) == ["1", "2", "3", "4"]
    assert events(story, "Winter, Rain") == events(story, "Winter, Chapter 1") == events(story, 3) == [A, B, C]
    with pytest.raises(InputError, match=r"More than one.*'1', '3'"):
        read_until(story, "Rain")


def test_a_message_gives_away_no_title():
    with pytest.raises(InputError, match="No chapter is '9'") as error:
        read_until(book("Chapter 1: Rain", A, "Chapter 2: The King Hangs", B), 9)
    assert "Hangs" not in str(error.value)


def test_the_command_lists_chapters_with_their_lengths(cli):
    story = markdown("# Foreword", D, "# Part I", "## Chapter 1", "## Rain", A, "### Noon", B, "## Chapter 2", C)
    listed = cli("chapters", story)
    assert [line.split() for line in listed.out.splitlines()[1:]] == [
        ["Chapter", "1", "9", "Chapter", "1:", "Rain"],
        ["Chapter", "2", "5", "Chapter", "2"],
    ]
    assert "Front matter: Foreword" in listed.err
    first, second = json.loads(cli("chapters", story, "--json").out)
    assert (first["number"], first["part"], first["sections"]) == (1, "Part I", ["Noon"])
    assert narrkit.story_text(story)[second["start"] : second["end"]] == book("Chapter 2", C)


def test_a_story_with_no_chapters_lists_none_and_says_so(cli, story):
    listed = cli("chapters", story, "--json")
    assert (listed.status, json.loads(listed.out)) == (0, [])
    assert "no chapter headings" in listed.err
