"""Runs work in batches of similar length, since a batch costs as much as its longest item in every row."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_batches(
    work: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item], size: Callable[[Item], int], budget: int
) -> list[Result]:
    """The results of `work` in the items' order. A padded batch holds at most `budget` tokens, or one item."""
    longest_first = sorted(range(len(items)), key=lambda index: -size(items[index]))
    batches = []
    start = 0
    while start < len(items):
        longest = max(size(items[longest_first[start]]), 1)
        rows = max(budget // longest, 1)
        batches.append(longest_first[start : start + rows])
        start += rows
    return in_groups(work, items, batches)


def in_groups(
    work: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item], groups: Iterable[list[int]]
) -> list[Result]:
    """The results of `work` in the items' order. It is called with each group, which lists indexes of items."""
    results: dict[int, Result] = {}
    for group in groups:
        found = work([items[index] for index in group])
        results.update(zip(group, found, strict=True))
    return [results[index] for index in range(len(items))]
