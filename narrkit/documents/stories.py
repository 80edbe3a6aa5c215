"""Reads a story from plain text, Markdown, HTML, EPUB, DOCX or PDF."""

import io
import logging
import posixpath
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from narrkit.core.errors import InputError, first_line
from narrkit.core.progress import log
from narrkit.documents.limits import MOST_PAGES, check_length, open_archive
from narrkit.documents.text import decode, read_bytes, read_stream

_UNREADABLE = frozenset({".doc", ".rtf", ".odt", ".pages", ".mobi", ".azw", ".azw3"})
_PAGE_NUMBER = re.compile(r"\A\s*\d{1,5}[^\S\n]*\n|\n[^\S\n]*\d{1,5}\s*\Z")


class Document(NamedTuple):
    """A file's text, and the lines of it that the file marks as headings."""

    text: str
    headings: frozenset[str] = frozenset()


def story_text(path: str | Path) -> str:
    """The text of a story's file, whose characters the offsets of `ask`'s evidence count."""
    return read_story(Path(path)).text


def read_story(path: Path) -> Document:
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        raise InputError(f"{path} is in a format that narrkit does not read. Save it as DOCX, EPUB or plain text.")
    data = read_bytes(path)
    try:
        document = _READERS.get(suffix, _plain)(data, path)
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


def _plain(data: bytes, path: Path) -> Document:
    return Document(decode(data, path))


def _markdown(data: bytes, path: Path) -> Document:
    from markdown_it import MarkdownIt

    text = decode(data, path)
    check_length(len(text), path)
    return from_html(MarkdownIt("commonmark", {"html": False}).render(text))  # "<sobs>" is part of the story


def _html(data: bytes, path: Path) -> Document:
    return from_html(decode(data, path))


def from_html(markup: str) -> Document:
    from html_text import etree_to_text
    from lxml import html

    # Without huge_tree, libxml2 silently stops at 256 unclosed tags or at 10 MB in one.
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # XHTML may close any tag in place, and an HTML parser would take the rest of the page for its content.
    markup = re.sub(r"<(?:title|script|style)\b[^<>]*/>", "", markup)
    tree = html.document_fromstring(f"{markup}<p></p>".encode(), parser)
    for element in tree.xpath("//head | //script | //style | //template | //nav"):
        element.drop_tree()
    # Dropping these joins the text around them. Left in, they would each be given a space on either side.
    for element in tree.xpath("//em | //i | //b | //strong | //span | //a | //u | //small | //big | //font"):
        element.drop_tag()
    headings = set()
    for element in tree.xpath("//h1 | //h2 | //h3"):
        title = " ".join(etree_to_text(element).split())
        element.clear(keep_tail=True)
        element.text = title
        headings.add(title)
    return Document(etree_to_text(tree, guess_punct_space=False), frozenset(headings))


def _epub(data: bytes, path: Path) -> Document:
    # An EPUB is a zip of XHTML files and their order. The one well-kept library for it is under the AGPL.
    from xml.etree.ElementTree import fromstring

    archive = open_archive(data, path)
    (root, *_) = fromstring(archive.read("META-INF/container.xml")).iterfind(".//{*}rootfile")
    package = fromstring(archive.read(root.attrib["full-path"]))
    folder = posixpath.dirname(root.attrib["full-path"])
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    spine = [items[entry.get("idref")] for entry in package.iterfind(".//{*}itemref")]
    names = dict.fromkeys(posixpath.normpath(posixpath.join(folder, unquote(item.attrib["href"]))) for item in spine)
    if "META-INF/encryption.xml" in archive.namelist():
        encrypted = fromstring(archive.read("META-INF/encryption.xml")).iterfind(".//{*}CipherReference")
        if any(unquote(entry.attrib["URI"]) in names for entry in encrypted):
            raise InputError(f"{path} is locked with DRM. Give a copy without it.")
    return _joined((_html(archive.read(name), path / name) for name in names), path)


def _docx(data: bytes, path: Path) -> Document:
    import docx

    open_archive(data, path)
    document = docx.Document(io.BytesIO(data))
    titles = {style.style_id for style in document.styles if re.fullmatch("Heading [123]|Title", style.name or "")}
    # By XPath, since `paragraphs` leaves out tables and tracked insertions. Word saves a text box twice.
    paragraphs = document.element.body.xpath(".//w:p[not(ancestor::*[local-name()='Fallback'])]")
    runs = "./w:r | ./*[not(self::w:r or self::w:del or self::w:moveFrom)]//w:r"
    texts = (
        ("".join(run.text for run in paragraph.xpath(runs)), paragraph.style in titles) for paragraph in paragraphs
    )
    return _joined((_heading(text) if is_heading else Document(text) for text, is_heading in texts), path)


def _pdf(data: bytes, path: Path) -> Document:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pdf = PdfReader(io.BytesIO(data))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise InputError(f"{path} is locked with a password. Save a copy without one.")
    if len(pdf.pages) > MOST_PAGES:
        raise InputError(f"{path} has more than the limit of {MOST_PAGES:,} pages. Split it.")
    pages = (Document(_PAGE_NUMBER.sub("", page.extract_text()).strip()) for page in pdf.pages)
    texts = list(_within_limit(pages, path))
    if not any(page.text for page in texts):
        raise InputError(f"{path} has no text, so it is probably scanned. Run it through OCR first.")
    if scans := [number for number, page in enumerate(texts, 1) if not page.text and pdf.pages[number - 1].images]:
        log.warning(
            "%d pages of %s are pictures, such as page %d. Words in them are not read.", len(scans), path, scans[0]
        )
    return Document("\n".join(page.text for page in texts if page.text))


def _heading(text: str) -> Document:
    line = " ".join(text.split())
    return Document(line, frozenset([line]))


def _joined(parts: Iterable[Document], path: Path) -> Document:
    kept = [part for part in _within_limit(parts, path) if part.text.strip()]
    return Document("\n\n".join(part.text for part in kept), frozenset().union(*(part.headings for part in kept)))


def _within_limit(parts: Iterable[Document], path: Path) -> Iterable[Document]:
    length = 0
    for part in parts:
        length += len(part.text)
        check_length(length, path)
        yield part


_READERS: dict[str, Callable[[bytes, Path], Document]] = {
    ".txt": _plain,
    ".md": _markdown,
    ".markdown": _markdown,
    ".html": _html,
    ".htm": _html,
    ".xhtml": _html,
    ".epub": _epub,
    ".docx": _docx,
    ".pdf": _pdf,
}
STORY_SUFFIXES = frozenset(_READERS)
