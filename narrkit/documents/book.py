"""A story as a reader should see it, with the way back to the text as it was saved."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.core.records import Answer, Heading, Span
from narrkit.documents.document import Document, Range, covers, gaps
from narrkit.documents.limits import check_length
from narrkit.documents.normalize import NormalizedText
from narrkit.documents.structure.outline import find_outline
from narrkit.documents.structure.tree import Division
from narrkit.documents.until import find_cut, find_start, find_words, matter_before

_MAX_TITLE_PAGE_WORDS = 50


class Book:
    """`passage` is the text that a reader gets, and `headings` are the headings in it.

    With `until` or `until_text` it ends at the user's place in the story, and has no front matter.
    """

    def __init__(self, story: Document | str, until: str | int | None = None, until_text: str | None = None) -> None:
        if until is not None and until_text is not None:
            raise InputError("--until and --until-text both say where to stop. Give only one of them.")
        document = Document(story) if isinstance(story, str) else story
        check_length(len(document.text), "The story")
        self._text = document.text
        self.outline = find_outline(document)
        if until is None:
            self._keep(gaps(self.outline.left_out, len(self._text)))
        else:
            self._cut(find_cut(self.outline, str(until), document.why_no_chapters))
        if until_text is not None:
            end = find_words(self.passage, until_text)
            self._cut(self._normalized.to_original(end - 1, end).end)

    @property
    def end(self) -> int:
        """The offset in the text at which reading stops."""
        return self._kept[-1].end

    def in_original(self, answer: Answer) -> Answer:
        """An answer from `passage`, with all its spans at the text's own offsets and in their chapters."""
        return answer.with_spans(self.spans_in_original)

    def spans_in_original(self, spans: Sequence[Span]) -> tuple[Span, ...]:
        """Spans of `passage`, at the text's own offsets and in their chapters."""
        original = []
        for span in spans:
            for start, end in self._without_left_out(self._normalized.to_original(span.start, span.end)):
                reached = bisect_right(self._divisions, start, key=lambda division: division.start)
                chapter = _chapter_name(self._divisions[reached - 1]) if reached else None
                original.append(Span(start, end, self._text[start:end], chapter))
        return tuple(original)

    def rest_from(self, start: str | int) -> Span:
        """The part of `passage` from a chapter or a percentage on."""
        offset, end = find_start(self.outline, str(start)), self.end
        rest = Span.of(self.passage, self._normalized.from_original(min(offset, end), end)[0], len(self.passage))
        if offset >= end or not rest.text.strip():
            raise InputError(f"--from {start} is past the place where reading stops. Give an earlier one.")
        return rest

    def words_in(self, start: int, end: int) -> int:
        """How many words of the story lie between those offsets of the text."""
        start, end = self._normalized.from_original(start, end)
        return len(self.passage[start:end].split())

    def _cut(self, cut: int) -> None:
        matter = matter_before(self.outline, cut)
        self._keep(gaps([*self.outline.left_out, *matter], cut))
        words = sum(len(self.outline.text[start:end].split()) for start, end in matter)
        if words > _MAX_TITLE_PAGE_WORDS:
            log.info("Not read: %s words of front matter and notes, which may tell the ending.", f"{words:,}")

    def _keep(self, kept: list[Range]) -> None:
        self._kept = kept
        self._divisions = [division for division in self.outline.divisions if covers(kept, division.start)]
        self._normalized = NormalizedText(self._text, self._blocks(), self.outline.page_numbers)
        self.passage = self._normalized.text
        if not self.passage:
            raise InputError("The story is empty. Give its text.")
        self.headings = tuple(self._heading_in_passage(division) for division in self._divisions)

    def _blocks(self) -> Iterator[Range]:
        """The story, cut so that each heading is a paragraph of its own."""
        edges = []
        for division in self._divisions:
            edges += [division.heading.start, division.heading.end]
        edges.sort()
        for start, end in self._kept:
            inner = edges[bisect_right(edges, start) : bisect_right(edges, end)]
            for block in pairwise([start, *inner, end]):
                yield Range(*block)

    def _heading_in_passage(self, division: Division) -> Heading:
        start, end = self._normalized.from_original(division.heading.start, division.heading.end)
        nested = [division, *division.ancestors()]
        chapter_number = next((one.number for one in nested if one.kind == "chapter"), None)
        part_number = next((one.label.number for one in nested if one.is_called_part), None)
        is_matter = any(one.kind in ("front", "back") for one in nested)
        text, chapter = self.passage[start:end], _chapter_name(division)
        return Heading(start, end, text, chapter, chapter_number, part_number, is_matter)

    def _without_left_out(self, cited: Range) -> list[Range]:
        """Evidence that runs across a table of contents must not quote it."""
        first = bisect_right(self._kept, cited.start, key=lambda kept: kept.end)
        last = bisect_right(self._kept, cited.end, key=lambda kept: kept.start)
        pieces = []
        for kept in self._kept[first:last]:
            start, end = max(kept.start, cited.start), min(kept.end, cited.end)
            if self._text[start:end].strip():
                pieces.append(Range(start, end))
        return pieces


def _chapter_name(division: Division) -> str | None:
    while division.kind == "section" and division.parent:
        division = division.parent
    is_titled = division.kind in ("part", "chapter") or (
        division.heading.is_matter and division.heading.role != "title"
    )
    return division.name if is_titled else None
