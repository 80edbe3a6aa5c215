"""One random book in six formats: all give the same chapters, and `until` reads exactly as far as it should."""

import os
import random
import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from book_files import WRITERS, heading, paragraph
from narrkit.api.chapters import list_chapters
from narrkit.documents.book import Book
from narrkit.documents.stories import read_story

BOOKS = int(os.environ.get("RANDOM_BOOKS", 12))
CONTENTS_OVER_TWO_PAGES = 61
NUMERALS = [
    "1 2 3 4 5 6 7 8 9",
    "I II III IV V VI VII VIII IX",
    "One Two Three Four Five Six Seven Eight Nine",
]
ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth"
PROSE = [
    "Rain fell on the mill and nobody came to the door that day or the next.",
    "She had read as far as Chapter 2 of her book, and then the lamp went out.",
    '"Part one of the plan," he said, "is to wait."',
    "I went down to the river. One of the boats was gone.",
]
MARK = re.compile(r"zq[a-j]+", re.IGNORECASE)


@dataclass
class RandomBook:
    """Every paragraph and title has a word of its own, so that what was read can be told exactly."""

    rng: random.Random
    blocks: list = field(default_factory=list)
    marks: list = field(default_factory=list)
    numbers: list = field(default_factory=list)
    cuts: dict = field(default_factory=dict)
    """For each `until`, how many of the marks come before the cut."""

    def mark(self):
        self.marks.append("zq" + "".join("abcdefghij"[int(digit)] for digit in f"{len(self.marks):03}"))
        return self.marks[-1]

    def title(self):
        return f"The {self.mark().capitalize()} {self.rng.choice(['Wheel', 'of the Hill', 'Comes Home'])}"

    def add_prose(self):
        for _ in range(self.rng.randint(1, 2)):
            sentences = self.rng.sample(PROSE, self.rng.randint(0, 3))
            self.blocks.append(paragraph(" ".join([*sentences, f"Then they saw the {self.mark()} again."])))

    def add_matter(self, names, level):
        for name in names:
            if self.rng.random() < 0.4:
                self.blocks.append(heading(level, name))
                self.add_prose()

    def add_chapters(self):
        rng = self.rng
        parts = rng.choice([0, 0, 2, 3])
        part_word, part_numerals = rng.choice(["Part", "BOOK", "Volume"]), rng.choice(NUMERALS).split()
        word = rng.choice(["Chapter ", "CHAPTER ", "Chapter the ", "", None])
        numerals = (ORDINALS if word == "Chapter the " else rng.choice(NUMERALS)).split()
        layout = rng.choice(["{0}", "{0}. {1}", "{0}: {1}", "{0}\n{1}"]) if word is not None else "{1}"
        starts_again = parts and word is not None and rng.random() < 0.6
        number, headings = 0, []
        for part in range(parts or 1):
            if parts:
                headings.append(heading(2, f"{part_word} {part_numerals[part]}"))
                self.blocks.append(headings[-1])
            number = 0 if starts_again else number
            for _ in range(rng.randint(2, 3)):
                number += 1
                title = self.title() if "{1}" in layout else ""
                title = title.upper() if word is None else title  # in plain text, that tells it from a subheading
                lines = layout.format(f"{word}{numerals[number - 1]}", title).split("\n")
                headings.append(heading(3 if parts else 2, *lines))
                self.blocks.append(headings[-1])
                self.add_prose()
                if rng.random() < 0.4:
                    self.blocks.append(heading(4, self.title()))
                    self.add_prose()
                self.numbers.append(number)
                names = [title, f"Part {part + 1}, Chapter {number}" if parts else "", "" if starts_again else number]
                self.cuts |= dict.fromkeys(filter(None, names), len(self.marks))
            if parts:
                self.cuts[f"{part_word} {part + 1}"] = len(self.marks)
        return headings


def random_book(seed):
    book = RandomBook(random.Random(seed))
    book.add_matter(["Foreword", "Prologue"], 2)
    headings = book.add_chapters()
    book.add_matter(["Epilogue", "Appendix", "Notes"], 2)
    front = [heading(1, "THE MILL"), paragraph("by Ann Author")] if book.rng.random() < 0.7 else []
    if book.rng.random() < 0.6:
        leader = book.rng.choice(["", " . . . . {}", " {}"])
        entries = [paragraph(": ".join(one.lines) + leader.format(7 * page)) for page, one in enumerate(headings, 1)]
        front += [heading(2, "Contents"), *entries]
    book.blocks[:0] = front
    return book


@pytest.mark.parametrize("seed", [*range(BOOKS), CONTENTS_OVER_TWO_PAGES])
def test_every_format_gives_the_same_chapters_and_none_spoils(seed, caplog):
    book = random_book(seed)
    for suffix, write in WRITERS.items():
        write(Path(f"book.{suffix}"), book.blocks, marks=seed % 3 > 0)
        document = read_story(Path(f"book.{suffix}"))
        numbers = [chapter.number for chapter in list_chapters(document) if chapter.number]
        assert numbers == book.numbers, suffix
        for until, count in {**book.cuts, None: len(book.marks)}.items():
            passage = Book(document, until=until).passage
            assert MARK.findall(passage.lower()) == book.marks[:count], (suffix, until)
            assert "RUNNING HEAD" not in passage
    assert "reading stops" not in caplog.text
