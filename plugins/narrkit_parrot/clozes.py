"""A short masked statement with its answer, and how several of them make one example."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from narrkit import BLANK, content_words, fill
from narrkit_parrot.statements import Statement


@dataclass(frozen=True)
class Cloze:
    """`start` and `end` are the characters of the evidence that hold both the event and the answer."""

    label: str
    statement: Statement
    answer: str
    start: int = 0
    end: int = 0


def in_groups(clozes: Sequence[Cloze], most: int, reach: int = 0) -> Iterator[list[Cloze]]:
    """Clozes within `reach` characters of evidence, of which no statement gives away another's answer."""
    pending = sorted(clozes, key=lambda cloze: cloze.start)
    while pending:
        group = [pending.pop(0)]
        for cloze in list(pending):
            is_near = cloze.end - group[0].start <= reach
            if is_near and len(group) < most and not any(_leaks(cloze, one) or _leaks(one, cloze) for one in group):
                group.append(cloze)
                pending.remove(cloze)
        yield group


def written(group: list[Cloze], passage: str, template: str, mask: str, chance: random.Random) -> tuple[str, str]:
    """The input and the target of an example."""
    chance.shuffle(group)
    statement = " ".join(cloze.statement.written(mask) for cloze in group)
    # No mask token opens the target, so a single answer is written just as stock T5 writes one.
    return fill(template, statement=statement, passage=passage), f" {BLANK} ".join(cloze.answer for cloze in group)


def _leaks(one: Cloze, other: Cloze) -> bool:
    answer = content_words(other.answer)
    return len(answer & content_words(f"{one.statement.text} {one.answer}")) > len(answer) / 2
