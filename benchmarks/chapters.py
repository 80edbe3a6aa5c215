"""Checks the chapters found in LiteraryQA's novels, and how the time and memory to open a book grow with it."""

import argparse
import json
import textwrap
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import narrkit
from narrkit.documents.book import Book
from narrkit.documents.document import Document
from narrkit.documents.html import from_html
from narrkit.documents.markdown import from_markdown

# Model-labelled: the last number in each book's table of contents or, where it has none, among its headings.
CHAPTERS = {
    "The Firm of Girdlestone": 50,
    "Otto of the Silver Hand": 14,
    "Tom Swift and His Photo Telephone": 25,
    "Almayer's Folly": 12,
    "The Tenant of Wildfell Hall": 53,
    "Summer (novel)": 18,
    "The Mysterious Affair at Styles": 13,
    "Anne of the Island": 41,
    "The Princess and the Goblin": 32,
    "Liza of Lambeth": 12,
    "Armageddon 2419 A.D.": 12,
    "Brewster's Millions": 34,
    "The Man Who Fell to Earth (novel)": 18,
    "Beyond the Black River": 8,
    "The Time Traders": 18,
    "A Man's Woman": 11,
    "A Planet for Texans": 11,
    "Catriona (novel)": 30,
    "The House of the Seven Gables": 21,
    "The Gambler (novel)": 17,
    "The Sea Fairies": 22,
    "Pierre et Jean": 9,
    "Cousin Henry": 24,
    "The House on the Borderland": 27,
}
SENTENCE = "Rain fell on the mill, and _nobody_ came to the door that day or on the next one. "
WORDS_IN_CHAPTER = 1000


def novels(folder: Path) -> None:
    print("| Book | Its own | Found | Shortest, words |\n|---|---|---|---|")
    agreed = 0
    for split in ("validation", "test"):
        for line in (folder / f"{split}.jsonl").read_text(encoding="utf-8").split("\n")[:-1]:
            book = json.loads(line)
            numbered = [chapter for chapter in narrkit.chapters(book["text"]) if chapter.number]
            own = CHAPTERS[book["title"]]
            agreed += [chapter.number for chapter in numbered] == list(range(1, own + 1))
            print(f"| {book['title']} | {own} | {len(numbered)} | {min(chapter.words for chapter in numbered):,} |")
    print(f"\n{agreed} of {len(CHAPTERS)} agree.")


def scale() -> None:
    paragraph = SENTENCE * 6
    paragraphs = WORDS_IN_CHAPTER // len(paragraph.split())
    formats: dict[str, tuple[str, str, Callable[[str], Document]]] = {
        "text": ("Chapter {}\n\n", textwrap.fill(paragraph) + "\n\n", Document),
        "HTML": ("<h2>Chapter {}</h2>", f"<p>{paragraph}</p>", from_html),
        "Markdown": ("## Chapter {}\n\n", paragraph + "\n\n", from_markdown),
    }
    print("| Format | Words | CPU s | Peak of Python's memory, MB |\n|---|---|---|---|")
    for name, (heading, body, read) in formats.items():
        for words in (500_000, 5_000_000):
            count = words // WORDS_IN_CHAPTER
            source = "".join(heading.format(number + 1) + body * paragraphs for number in range(count))
            start = time.process_time()
            Book(read(source), until=count - 1)
            seconds = time.process_time() - start
            peak = ""
            if name == "text":  # tracing is slow, and does not see lxml's memory
                tracemalloc.start()
                Book(read(source), until=count - 1)
                peak = f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}"
                tracemalloc.stop()
            print(f"| {name} | {words:,} | {seconds:.1f} | {peak} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    trials = parser.add_subparsers(dest="trial", required=True)
    trials.add_parser("novels").add_argument("data", type=Path)
    trials.add_parser("scale")
    args = parser.parse_args()
    if args.trial == "novels":
        novels(args.data)
    else:
        scale()


if __name__ == "__main__":
    main()
