"""Reads a story from plain text, Markdown, HTML, EPUB, DOCX or PDF."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from narrkit.core.errors import InputError, first_line
from narrkit.documents.document import Document
from narrkit.documents.epub import read_epub
from narrkit.documents.html import from_html
from narrkit.documents.limits import check_length
from narrkit.documents.markdown import from_markdown
from narrkit.documents.pdf import read_pdf
from narrkit.documents.text import decode, read_bytes, read_stream
from narrkit.documents.word import read_docx

_UNREADABLE = frozenset({".doc", ".rtf", ".odt", ".pages", ".mobi", ".azw", ".azw3"})


def as_document(story: str | Path) -> Document:
    """A story as the Python functions take it: its text, or the `Path` of its file."""
    if isinstance(story, Path):
        return read_story(story)
    if re.fullmatch(r"\S+", story) and Path(story).suffix.lower() in STORY_SUFFIXES:
        raise InputError(f"'{story}' would be read as the story itself. For a file, pass Path('{story}').")
    return Document(story)


def read_story(path: Path) -> Document:
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        raise InputError(f"{path} is in a format that narrkit does not read. Save it as DOCX, EPUB or plain text.")
    data = read_bytes(path)
    try:
        document = _READERS.get(suffix, _read_plain)(data, path)
    except InputError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"{path} is not a readable {suffix} file ({first_line(error)}). Save it again.") from error
    if not document.text.strip():
        raise InputError(f"{path} has no text. Check that it is the right file.")
    check_length(len(document.text), path)
    return document


def read_standard_input() -> Document:
    return Document(decode(read_stream(sys.stdin.buffer, "Standard input"), "Standard input"))


def _read_plain(data: bytes, path: Path) -> Document:
    return Document(decode(data, path))


def _read_markdown(data: bytes, path: Path) -> Document:
    text = decode(data, path)
    check_length(len(text), path)
    return from_markdown(text)


def _read_html(data: bytes, path: Path) -> Document:
    return from_html(decode(data, path))


_READERS: dict[str, Callable[[bytes, Path], Document]] = {
    ".txt": _read_plain,
    ".md": _read_markdown,
    ".markdown": _read_markdown,
    ".html": _read_html,
    ".htm": _read_html,
    ".xhtml": _read_html,
    ".epub": read_epub,
    ".docx": read_docx,
    ".pdf": read_pdf,
}
STORY_SUFFIXES = frozenset(_READERS)
"""The endings of the names of story files. A file with any other is read as plain text."""
