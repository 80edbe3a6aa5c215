"""Runs the page's long work in a process of its own, which keeps the models loaded and can be killed to cancel."""

import logging
import multiprocessing
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any

import narrkit

_SECONDS_BETWEEN_UPDATES = 0.5

Report = Callable[[Any], None]
Work = Callable[[Report], Any]
"""A function that returns its result, and may report a partial one meanwhile. It must be picklable."""


@dataclass
class Progress:
    """How some work stands. `value` is its latest partial result and, once it is done without an error, its result."""

    value: Any = None
    activity: str = "Waiting for other work to end."
    """Empty once it has ended."""
    seconds: float = 0.0
    error: str = ""
    warnings: list[str] = field(default_factory=list)


class Worker:
    """Does one piece of work at a time, for any number of browser tabs."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._process: Any = None
        self._connection: Any = None
        self._cancelled: dict[str, Event] = {}

    def run(self, key: str, work: Work) -> Iterator[Progress]:
        """The work's progress, twice a second. It cancels any earlier work with the same key."""
        self.cancel(key)
        cancelled = self._cancelled[key] = Event()
        progress, start = Progress(), time.monotonic()
        yield progress
        while not self._lock.acquire(timeout=_SECONDS_BETWEEN_UPDATES):
            if cancelled.is_set():
                yield Progress(activity="", error="Cancelled.")
                return
            yield progress
        try:
            progress.activity = "Working. A model is downloaded and loaded on first use."
            self._start(work)
            while progress.activity and not cancelled.is_set():
                self._receive(progress)
                progress.seconds = time.monotonic() - start
                if progress.activity:
                    yield progress
        finally:  # also when the browser has gone
            if progress.activity:
                self.close()
                progress.activity, progress.error = "", "Cancelled."
            self._lock.release()
        yield progress

    def cancel(self, key: str) -> None:
        self._cancelled.pop(key, Event()).set()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._process = None

    def _start(self, work: Work) -> None:
        if self._process is None or not self._process.is_alive():
            context = multiprocessing.get_context("spawn")  # a fork would copy the server's threads' locks
            self._connection, theirs = context.Pipe()
            self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
            self._process.start()
            theirs.close()
        self._connection.send(work)

    def _receive(self, progress: Progress) -> None:
        try:
            if not self._connection.poll(_SECONDS_BETWEEN_UPDATES):
                return
            name, value = self._connection.recv()
        except (EOFError, OSError):
            name, value = "error", "The work stopped without a result, perhaps for lack of memory. Try again."
        if name == "warning":
            progress.warnings = list(dict.fromkeys([*progress.warnings, value]))
        elif name == "activity":
            progress.activity = value
        elif name == "error":
            progress.error, progress.activity = value, ""
        else:
            progress.value = value
            progress.activity = progress.activity if name == "partial" else ""


def _serve(connection: Any) -> None:
    """The worker process's loop, which ends with the server."""

    class Forwarding(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            connection.send(("warning" if record.levelno >= logging.WARNING else "activity", record.getMessage()))

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    log = logging.getLogger("narrkit")
    log.handlers, log.propagate = [Forwarding()], False
    log.setLevel(logging.INFO)
    with narrkit.ModelCache():  # so that one tab's models outlast another's work
        while True:
            try:
                work = connection.recv()
            except EOFError:
                return
            try:
                connection.send(("result", work(lambda partial: connection.send(("partial", partial)))))
            except narrkit.NarrkitError as error:
                connection.send(("error", str(error)))
            except Exception as error:
                connection.send(("error", f"{type(error).__name__}: {error}"))
