"""Decides which of a file's headings are parts, chapters, sections or matter."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from narrkit.documents.document import Heading, Role
from narrkit.documents.structure.labels import (
    CHAPTER_WORDS,
    Label,
    is_capitalized,
    joined_name,
    names_matter,
)
from narrkit.documents.structure.lines import has_words

_BYLINE = re.compile(
    r"\A\W*(?:by [A-Z]|(?:By|BY)(?:\s+[A-Z][\w.'’-]*){1,5}[^\S\n]*(?:\n|\Z)|(?i:a novel\b|translated by|written by))"
    r"|©|(?i:copyright (?:\(c\) )?\d{4}|all rights reserved|first published)|\bISBN\b"
)
_DEDICATION = re.compile(r"\W*(?:For|To) (?:my|our|the memory)\b")
_SENTENCE_END = re.compile(r"[a-z][,.!?][\"”’']?\s*$")
_LONGEST_TITLE_PAGE = 1000
_MOST_LINES_OF_IMPRINT = 6


@dataclass
class _Node:
    heading: Heading
    label: Label
    body_end: int
    has_text: bool
    """Before the next heading."""
    parent: "_Node | None" = None
    children: list["_Node"] = field(default_factory=list)
    chapters_inside: int = 0
    is_chapter: bool = False

    @cached_property
    def is_matter(self) -> bool:
        return self.heading.role in ("title", "matter") or (not self.heading.role and names_matter(self.heading.name))


def assign_roles(text: str, headings: Sequence[Heading]) -> list[Heading]:
    """The headings, each with its role. A number and a title in two headings become one."""
    nodes = _tree(text, _join_titles(text, headings))
    story = [node for node in nodes if not node.is_matter and not _is_inside_matter(node)]
    chapters = _declared(story) or _worded(story) or _numbered(story) or _titled(text, story)
    for chapter in chapters:
        chapter.is_chapter = True
        for ancestor in _ancestors(chapter):
            ancestor.chapters_inside += 1
    first = chapters[0].heading.start if chapters else len(text)
    last = chapters[-1].heading.start if chapters else len(text)
    is_counted = not any(chapter.label.head for chapter in chapters)
    level = chapters[0].heading.level if chapters else 0
    with_roles = []
    for node in nodes:
        role = _role(node, len(chapters), is_before=node.heading.start < first, is_after=node.heading.start > last)
        # Among titles, "Notes" or "Introduction" may be a chapter's. Were it not counted, too much would be read.
        is_among_chapters = first < node.heading.start < last and node.heading.level == level
        if role == "matter" and is_counted and is_among_chapters and not node.heading.role:
            role = "chapter"
        with_roles.append(replace(node.heading, role=role))
    return with_roles


def _role(node: _Node, chapters: int, is_before: bool, is_after: bool) -> Role:
    heading = node.heading
    if node.is_chapter:
        return "chapter"
    if node.chapters_inside:
        holds_everything = node.chapters_inside == chapters and not node.label.is_part and heading.role != "part"
        if node.is_matter:
            return heading.role or "matter"
        return "title" if holds_everything else "part"
    is_uncounted = heading.is_unnumbered
    if any(ancestor.is_chapter for ancestor in _ancestors(node)):
        if is_after and (node.is_matter or is_uncounted):
            return "chapter" if is_uncounted else "matter"
        # A file may give its parts a lesser heading than its chapters.
        return "part" if node.label.is_part and not node.has_text and not node.children else "section"
    if _is_inside_matter(node) or (node.parent and node.parent.heading.is_unnumbered):
        return "section"
    if node.is_matter:
        return heading.role or "matter"
    if node.label.is_part or heading.role == "part":
        return "part"
    if is_uncounted:
        return "chapter"
    if is_before:
        return "title"
    if node.parent and not node.parent.chapters_inside:
        return "section"
    return "chapter" if node.has_text or node.children else "title"


def _join_titles(text: str, headings: Sequence[Heading]) -> list[Heading]:
    joined: list[Heading] = []
    for index, heading in enumerate(headings):
        following = headings[index + 1] if index + 1 < len(headings) else None
        if joined and _is_title_of(text, joined[-1], heading, following):
            number = joined.pop()
            name, level = joined_name(number.name, heading.name), min(number.level, heading.level)
            joined.append(replace(number, end=heading.end, name=name, level=level))
        else:
            joined.append(heading)
    return joined


def _is_title_of(text: str, number: Heading, title: Heading, following: Heading | None) -> bool:
    label, title_label = number.label, title.label
    if not label.head or label.title or has_words(text, number.end, title.start):
        return False
    if title_label.word or (title_label.head and (not title_label.title or title_label.is_punctuated)):
        return False
    if not label.is_part:
        return True
    # Under a part's number may stand its own title, or that of its first chapter.
    if following is None or title.role == "chapter" or title.is_unnumbered:
        return False
    is_numbered = bool(following.label.head)
    return not has_words(text, title.end, following.start) and (is_numbered or following.level <= title.level)


def _tree(text: str, headings: Sequence[Heading]) -> list[_Node]:
    nodes: list[_Node] = []
    ends = [heading.start for heading in headings[1:]] + [len(text)]
    for heading, end in zip(headings, ends, strict=False):
        parent = nodes[-1] if nodes else None
        while parent and (parent.heading.level >= heading.level or parent.heading.role == "title"):
            parent = parent.parent
        node = _Node(heading, heading.label, end, has_words(text, heading.end, end), parent)
        if parent:
            parent.children.append(node)
        nodes.append(node)
    if sum(not node.is_matter and not _is_inside_matter(node) for node in nodes) < 2:
        # Then the chapters are inside a preface, whose heading is larger than theirs.
        holder = max((node for node in nodes if node.is_matter), key=lambda node: len(node.children), default=None)
        if holder and len(holder.children) > 1:
            for child in holder.children:
                child.parent = None
            holder.children = []
    return nodes


def _ancestors(node: _Node) -> list[_Node]:
    ancestors = []
    while node.parent:
        node = node.parent
        ancestors.append(node)
    return ancestors


def _is_inside_matter(node: _Node) -> bool:
    return any(ancestor.is_matter for ancestor in _ancestors(node))


def _declared(story: Sequence[_Node]) -> list[_Node]:
    """The chapters that the file calls so, with any that it forgot."""
    if not any(node.heading.role == "chapter" and not node.heading.is_unnumbered for node in story):
        return []
    return [node for node in story if node.heading.role == "chapter" or node.label.word == "chapter"]


def _worded(story: Sequence[_Node]) -> list[_Node]:
    worded = [node for node in story if node.label.word in CHAPTER_WORDS]
    if not any(node.label.word == "chapter" for node in worded):
        peers = [node for node in story if worded and node.heading.level <= worded[0].heading.level]
        return worded if len(worded) > len(peers) / 2 else []
    chapters = []
    for node in worded:
        if node.label.word == "chapter" or not any(outer.label.word == "chapter" for outer in _ancestors(node)):
            chapters.append(node)
    return chapters


def _numbered(story: Sequence[_Node]) -> list[_Node]:
    """The outermost level that is numbered, unless an inner one counts on through it as chapters do through parts."""
    chosen: list[_Node] = []
    for peers in _by_level(story):
        numbered = [node for node in peers if node.label.is_bare]
        numbers = [node.label.number or 0 for node in numbered]
        steps = sum(later == earlier + 1 for earlier, later in pairwise(numbers))
        if not steps or len(numbered) < len(peers) / 2 - 1:
            continue
        parents = {id(node.parent) for node in numbered}
        if _are_sections(numbered[0], len(parents), story):
            continue
        counts_through = len(parents) > 1 and steps == len(numbers) - 1
        if not chosen or counts_through:
            chosen = numbered
    return chosen


def _are_sections(first: _Node, parents: int, story: Sequence[_Node]) -> bool:
    """Whether numbered headings lie under only a few of the headings above them, which are then the chapters."""
    if not first.parent:
        return False
    outer = [node for node in story if node.heading.level == first.parent.heading.level]
    outer = [node for node in outer if node.has_text or node.children]
    return parents <= len(outer) / 2 and (len(outer) > 2 or outer[-1] is not first.parent)


def _titled(text: str, story: Sequence[_Node]) -> list[_Node]:
    titles: list[_Node] = []
    for node in story:
        is_named = any(one.heading.is_unnumbered for one in [node, *_ancestors(node)])
        is_part = node.label.is_part or node.heading.role == "part"
        if not is_named and not is_part and (titles or not _is_title_page(text, node)):
            titles.append(node)
    parts = [node for node in story if node.label.is_part]
    if len(parts) > 1 and _have_only_subheadings(parts):
        return parts
    levels = _by_level(titles)
    while levels and len(levels[0]) == 1 and levels[0][0] is titles[0]:
        del levels[0], titles[0]  # the book's title
    if not levels:
        return []
    are_parts = all(not node.has_text and len(node.children) > 1 for node in levels[0]) and not parts
    chapters = levels[1] if are_parts and len(levels) > 1 else levels[0]
    return [node for node in chapters if node.has_text or node.children]


def _have_only_subheadings(parts: Sequence[_Node]) -> bool:
    counts = [len(part.children) for part in parts]
    return all(part.has_text for part in parts) and min(counts) < 2 and max(counts) > 0


def _is_title_page(text: str, node: _Node) -> bool:
    if node.children:
        return False
    body = text[node.heading.end : node.body_end].strip()
    if len(body) > _LONGEST_TITLE_PAGE:
        return False
    lines = [line for line in body.splitlines() if line.strip()]
    is_name = bool(lines) and is_capitalized(lines[0]) and not any(_SENTENCE_END.search(line) for line in lines)
    return (
        not node.has_text
        or (is_name and len(lines) <= _MOST_LINES_OF_IMPRINT)
        or bool(_BYLINE.search(body) or _DEDICATION.match(body))
    )


def _by_level(nodes: Sequence[_Node]) -> list[list[_Node]]:
    levels = defaultdict(list)
    for node in nodes:
        levels[node.heading.level].append(node)
    return [levels[level] for level in sorted(levels)]
