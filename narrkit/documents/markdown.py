"""Reads Markdown."""

import re

from narrkit.documents.document import Document
from narrkit.documents.html import from_html

_METADATA = re.compile(r"\A---[ \t]*\r?\n(?=[\w-]+:)((?:.*\n){1,60}?)(?:---|\.\.\.)[ \t]*\r?\n")
_HEADING_ATTRIBUTES = re.compile(r"^(#{1,6} [^{\n]*)\{[-#.][^{}\n]*\}(?=[ \t\r]*$)", re.MULTILINE)


def from_markdown(text: str) -> Document:
    from markdown_it import MarkdownIt

    text = _METADATA.sub(r"\1\n", text)  # the line that closes it would make it a heading
    text = _HEADING_ATTRIBUTES.sub(r"\1", text)  # pandoc's, as in "# Preface {-}"
    parser = MarkdownIt("commonmark", {"html": False})  # "<sobs>" is part of the story
    return from_html(parser.render(text))
