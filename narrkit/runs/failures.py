"""Tells an item that fails, which is recorded and scored as empty, from a job that fails, which stops."""

from collections.abc import Iterator, Sequence
from typing import Any

from narrkit.core.errors import InputError, UnavailableError, first_line
from narrkit.core.progress import log
from narrkit.runs.tasks import Outcome, Task

_NOT_THE_ITEMS_FAULT = (OSError, MemoryError, UnavailableError)
_MOST_IN_A_ROW = 8
"""So many errors in a row are the job's fault, unless it has worked and they name a fault in the input."""


def outcomes(task: Task, items: Sequence[Any], has_worked: bool) -> Iterator[list[Outcome]]:
    """The items' outcomes in order, in chunks that are ready to be saved.

    A failure is held back until a later item works, so that a job that stops has saved none, and tries them again.
    """
    held: list[Outcome] = []
    errors: list[Exception] = []
    for start in range(0, len(items), task.chunk):
        for attempt in _attempts(task, items[start : start + task.chunk]):
            if isinstance(attempt, list):
                yield _announced(held) + attempt
                held, errors, has_worked = [], [], True
                continue
            item, error = attempt
            line, prediction = task.blank(item)
            held.append((line | {"error": f"{type(error).__name__}: {first_line(error)}"}, prediction))
            errors.append(error)
            if len(errors) == _MOST_IN_A_ROW and not (has_worked and isinstance(error, InputError)):
                raise errors[0]
    if errors and not has_worked:
        raise errors[0]
    if held:
        yield _announced(held)


def _attempts(task: Task, items: Sequence[Any]) -> Iterator[list[Outcome] | tuple[Any, Exception]]:
    """The items' outcomes, found by halves if they fail together, down to each item that fails alone."""
    try:
        attempt: list[Outcome] | tuple[Any, Exception] | None = task.predict(items)
    except _NOT_THE_ITEMS_FAULT:
        raise
    except Exception as error:
        attempt = (items[0], error) if len(items) == 1 else None
    if attempt is not None:
        yield attempt
    else:
        yield from _attempts(task, items[: len(items) // 2])
        yield from _attempts(task, items[len(items) // 2 :])


def _announced(failures: list[Outcome]) -> list[Outcome]:
    for line, _ in failures:
        log.warning("Item %s failed and is scored as empty: %s.", line["id"], line["error"])
    return failures
