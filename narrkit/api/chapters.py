"""Lists a story's chapters as `until` counts them."""

from dataclasses import dataclass
from pathlib import Path

from narrkit.core.progress import log
from narrkit.documents.book import Book
from narrkit.documents.document import Document
from narrkit.documents.stories import as_document
from narrkit.documents.structure.lines import lines_between
from narrkit.documents.structure.outline import Outline, of_kind
from narrkit.documents.structure.tree import Division
from narrkit.documents.until import ALTERNATIVES, GUESSED


@dataclass(frozen=True)
class Chapter:
    """A chapter of a story. `start` and `end` count the characters of its text, as the offsets of evidence do."""

    until: str
    """What to give as `until` to read to the end of it."""
    number: int | None
    """As printed or, where chapters have only titles, as counted. A prologue or the like has none."""
    title: str
    """Its heading."""
    part: str | None
    sections: tuple[str, ...]
    words: int
    start: int
    end: int


def chapters(story: str | Path) -> list[Chapter]:
    """The chapters of a story's text, or of the file at a `Path`. Front and back matter are not among them."""
    return list_chapters(as_document(story))


def story_text(path: str | Path, *, until: str | int | None = None) -> str:
    """The text of a story's file, whose characters the offsets of `ask`'s evidence count. `until` is as in `ask`."""
    document = as_document(Path(path))
    return document.text if until is None else document.text[: Book(document, until=until).end]


def list_chapters(document: Document) -> list[Chapter]:
    book = Book(document)
    _warn_of_doubts(book.outline, document)
    _log_matter(book.outline, document)
    return [_describe(chapter, book) for chapter in book.outline.chapters]


def _warn_of_doubts(outline: Outline, document: Document) -> None:
    if not outline.chapters:
        problem = f"The story has no chapter headings. {document.why_no_chapters}".strip()
        log.warning("%s To read a part of it, %s", problem, ALTERNATIVES)
    if outline.is_guessed:
        log.warning("%s", GUESSED)
    for chapter in outline.before_missing:
        log.warning("The heading after '%s' was not found.", chapter.key)
    for chapter in outline.chapters:
        for line in lines_between(outline.stops, chapter.start, chapter.end)[:1]:
            log.warning("--until '%s' stops at a line that may begin something new: %s", chapter.key, line.text)


def _log_matter(outline: Outline, document: Document) -> None:
    words = 0
    for start, end in outline.left_out:
        words += len(document.text[start:end].split())
    if words:
        log.info(
            "Never read: %s words of contents, lists of illustrations, licences or producers' notes.", f"{words:,}"
        )
    for kind in ("front", "back"):
        names = [division.name for division in of_kind(outline.divisions, kind) if division.name]
        if names:
            log.info("%s matter: %s", kind.capitalize(), "; ".join(names))


def _describe(chapter: Division, book: Book) -> Chapter:
    parts = [part.heading.name for part in chapter.ancestors()]
    return Chapter(
        until=chapter.key,
        number=chapter.number,
        title=chapter.heading.name,
        part=", ".join(reversed(parts)) or None,
        sections=tuple(section.name for section in chapter.children),
        words=book.words_in(chapter.heading.end, chapter.end),
        start=chapter.start,
        end=chapter.end,
    )
