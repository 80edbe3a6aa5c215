"""Runs work in batches of similar length, since a batch costs as much as its longest item in every row."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_batches(
    work: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item], size: Callable[[Item], int], budget: int
) -> list[Result]:
    """The results of `work` in the items' order. A padded batch holds at most `budget` tokens, or one item."""
    order = sorted(range(len(items)), key=lambda index: -size(items[index]))
    results: dict[int, Result] = {}
    while len(results) < len(items):
        done = len(results)
        batch = order[done : done + max(budget // max(size(items[order[done]]), 1), 1)]
        results.update(zip(batch, work([items[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(items))]
