"""Keeps what has been loaded, so that stages and later calls share it, and counts the time that loading takes."""

import gc
import time
from collections.abc import Callable, Collection, Hashable
from contextlib import nullcontext
from typing import Any, TypeVar

from narrkit.core.progress import console

T = TypeVar("T")

_loaded: dict[tuple[str, Hashable], Any] = {}
_seconds = 0.0


def once(owner: str, key: Hashable, load: Callable[[], T], label: str = "") -> T:
    """What `load` returns, loaded on the first call with this owner (a model's id) and key."""
    global _seconds
    if (owner, key) not in _loaded:
        before, start = _seconds, time.perf_counter()
        with console.status(label) if label and console.is_terminal else nullcontext():
            _loaded[owner, key] = load()
        _seconds = before + time.perf_counter() - start  # not +=, which would count a nested load twice
    return _loaded[owner, key]


def seconds_loading() -> float:
    """All the time that this process has spent loading."""
    return _seconds


def release(keep: Collection[str] = ()) -> None:
    """Free every model but those of the owners to keep."""
    unwanted = [key for key in _loaded if key[0] not in keep]
    for key in unwanted:
        del _loaded[key]
    if unwanted:
        gc.collect()
