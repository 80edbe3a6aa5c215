"""A story as a reader should see it, with the way back to the text as it was saved."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import replace

from narrkit.core.errors import InputError
from narrkit.core.records import Answer, Span
from narrkit.documents.chapters import find_chapters, following
from narrkit.documents.limits import check_length
from narrkit.documents.stories import Document

_GUTENBERG_START = re.compile(r"\*{3}\s*START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{3}", re.IGNORECASE)
_GUTENBERG_END = re.compile(
    r"\*{3}\s*END OF TH(?:E|IS) PROJECT GUTENBERG|End of (?:the )?Project Gutenberg(?:['’]s| E-?book)", re.IGNORECASE
)
_UNTIDY = re.compile(r"\s{2,}|[^\S ]|\w[\u0300-\u036f]+|[\u00ad\u200b\ufb00-\ufb06]")
_LINE_END = re.compile(r"\r\n|[\r\n\f\u2028\u2029]")


class Book:
    """`passage` is the story alone, with wrapped lines joined, as far as the end of the chapter `until`."""

    def __init__(self, story: Document | str, headings: Collection[str] = (), until: str | int | None = None) -> None:
        text, headings = story if isinstance(story, Document) else (story, headings)
        check_length(len(text), "The story")
        self._text = text
        start = opening.end() if (opening := _GUTENBERG_START.search(text)) else 0
        end = closing.start() if (closing := _GUTENBERG_END.search(text, start)) else len(text)
        self._chapters = find_chapters(text, start, end, headings)
        if until is not None and (unread := following(self._chapters, str(until))):
            end = unread.start
        self._tidy(start, end)
        if not self.passage.strip():
            raise InputError("The story is empty. Give its text.")
        self.headings = tuple(self._placed(heading) for heading in self._chapters if heading.start < end)

    def _placed(self, heading: Span) -> Span:
        offsets = []
        for offset in (heading.start, heading.end):
            last = bisect_right(self._in_text, offset) - 1
            offsets.append(self._in_passage[last] + offset - self._in_text[last])
        return replace(Span.of(self.passage, *offsets), chapter=heading.chapter)

    def in_original(self, answer: Answer) -> Answer:
        """An answer from `passage`, with its evidence at the text's own offsets and in its chapter."""
        evidence = []
        for span in answer.evidence:
            start, end = self._original(span.start), self._original(span.end)
            reached = bisect_right(self._chapters, start, key=lambda heading: heading.start)
            chapter = self._chapters[reached - 1].chapter if reached else None
            evidence.append(Span(start, end, self._text[start:end], chapter))
        return replace(answer, evidence=tuple(evidence))

    def _tidy(self, start: int, end: int) -> None:
        """Set `passage`, and note each place from which it runs level with the text again."""
        pieces, length, text = [], 0, self._text
        self._in_passage, self._in_text = array("q", [0]), array("q", [start])
        edges = {edge for heading in self._chapters for edge in (heading.start, heading.end)}
        for match in _UNTIDY.finditer(text, start, end):
            borders_heading = bool(edges) and not edges.isdisjoint(range(match.start(), match.end() + 1))
            pieces += [text[start : match.start()], "\n\n" if borders_heading else _tidied(match)]
            length += len(pieces[-2]) + len(pieces[-1])
            start = match.end()
            self._in_passage.append(length)
            self._in_text.append(start)
        self.passage = "".join([*pieces, text[start:end]])

    def _original(self, offset: int) -> int:
        last = bisect_right(self._in_passage, offset) - 1
        return self._in_text[last] + offset - self._in_passage[last]


def _tidied(match: re.Match[str]) -> str:
    if not match[0].isspace():
        return unicodedata.normalize("NFKC", match[0]).strip("\u00ad\u200b")
    line_ends = len(_LINE_END.findall(match[0]))
    before = match.string[max(match.start() - 2, 0) : match.start()]
    if line_ends == 1 and before[:1].isalpha() and before.endswith("-"):
        return ""  # the line was broken at a hyphen
    return "\n\n" if line_ends > 1 else " "
