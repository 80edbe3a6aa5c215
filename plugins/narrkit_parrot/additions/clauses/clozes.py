"""A short masked statement with its answer, and how several of them make one example."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from narrkit import BLANK, Example, content_words, fill
from narrkit_parrot.statements import Statement


@dataclass(frozen=True)
class Cloze:
    """`start` and `end` are the characters of the evidence that hold both the event and the answer."""

    sort: str
    """What it asks for, such as "cause" or "place"."""
    statement: Statement
    answer: str
    start: int = 0
    end: int = 0


def in_groups(clozes: Sequence[Cloze], most: int, reach: int = 0) -> Iterator[list[Cloze]]:
    """Groups that lie within `reach` characters of evidence, and in which no cloze gives away another's answer."""
    pending = sorted(clozes, key=lambda cloze: cloze.start)
    while pending:
        group = [pending.pop(0)]
        for cloze in list(pending):
            is_near = cloze.end - group[0].start <= reach
            if is_near and len(group) < most and not any(_clash(cloze, member) for member in group):
                group.append(cloze)
                pending.remove(cloze)
        yield group


def as_example(
    group: Sequence[Cloze], passage: str, story_id: str, *, template: str, mask: str, rng: random.Random
) -> Example:
    """The example that asks a group's clozes in a random order."""
    shuffled = list(group)
    rng.shuffle(shuffled)
    statement = " ".join(cloze.statement.written(mask) for cloze in shuffled)
    # No mask token opens the target, so a single answer is written just as stock T5 writes one.
    target = f" {BLANK} ".join(cloze.answer for cloze in shuffled)
    return Example(fill(template, statement=statement, passage=passage), target, story_id)


def gives_away(text: str, answer: str) -> bool:
    """Whether the text has more than half of the answer's content words."""
    answer_words = content_words(answer)
    return len(answer_words & content_words(text)) > len(answer_words) / 2


def _clash(one: Cloze, other: Cloze) -> bool:
    first_tells_second = gives_away(f"{one.statement.text} {one.answer}", other.answer)
    return first_tells_second or gives_away(f"{other.statement.text} {other.answer}", one.answer)
