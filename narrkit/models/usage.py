"""Counts the requests and tokens that a job spends on served models, and enforces its token limit."""

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from narrkit.core.errors import UnavailableError

COUNTS = ("requests", "cached", "prompt_tokens", "completion_tokens")
SUMMARY = "Requests: {requests:,} sent, {cached:,} cached. Tokens: {prompt_tokens:,} in, {completion_tokens:,} out."
ANNOUNCEMENT = "This job will send %s prompt tokens, less any cached. backend.token_limit sets a limit."

_BYTES_PER_TOKEN = 4


class TokenLimitError(UnavailableError):
    """The next request could take the job past `backend.token_limit`."""


class UsageMeter:
    """One job's usage of all its served models. Threads share it."""

    def __init__(self, limit: int | None = None) -> None:
        self.limit = limit
        self.counts = dict.fromkeys(COUNTS, 0)
        self._reserved = 0
        self._changed = threading.Condition()

    def add(self, **counts: int) -> None:
        with self._changed:
            for name, count in counts.items():
                self.counts[name] += count

    def added_to(self, earlier: Mapping[str, int]) -> dict[str, int]:
        return {name: earlier[name] + count for name, count in self.counts.items()}

    @contextmanager
    def reserving(self, tokens: int) -> Iterator[None]:
        """Set aside the most that a request may cost while it runs, so that concurrent ones cannot pass the limit."""
        with self._changed:
            self._changed.wait_for(lambda: self._has_room(tokens) or not self._reserved)
            if not self._has_room(tokens):
                raise TokenLimitError(
                    f"Stopped after {self._spent:,} tokens, since the next request may take {tokens:,} and "
                    f"backend.token_limit is {self.limit:,}. To resume, raise the limit or run the same command again."
                )
            self._reserved += tokens
        try:
            yield
        finally:
            with self._changed:
                self._reserved -= tokens
                self._changed.notify_all()

    @property
    def _spent(self) -> int:
        return self.counts["prompt_tokens"] + self.counts["completion_tokens"]

    def _has_room(self, tokens: int) -> bool:
        return self.limit is None or self._spent + self._reserved + tokens <= self.limit


_meter = UsageMeter()


def start_job(limit: int | None) -> None:
    """Count from zero."""
    global _meter
    _meter = UsageMeter(limit)


def meter() -> UsageMeter:
    """The meter of the job that is running."""
    return _meter


def usual_tokens(text: str) -> int:
    """About how many tokens English text has, since a served model's tokenizer is not known."""
    return math.ceil(len(text.encode()) / _BYTES_PER_TOKEN)
