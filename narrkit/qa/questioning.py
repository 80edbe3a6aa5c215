"""Has a questioner write questions, and a reader answer them back."""

from collections.abc import Sequence

from narrkit.core.errors import NarrkitError
from narrkit.core.interfaces import Questioner
from narrkit.core.records import QuestionRequest, WrittenQuestion
from narrkit.text.words import agreement

_MIN_AGREEMENT = 0.5


def write_questions(questioner: Questioner, requests: Sequence[QuestionRequest]) -> list[WrittenQuestion]:
    written = questioner.write(requests)
    if len(written) != len(requests):
        raise NarrkitError(f"{type(questioner).__name__} gave {len(written)} questions for {len(requests)} requests.")
    return written


def is_intended(answer: str, intended: str) -> bool:
    """Whether a reader's answer is the one that the question was written for, in any wording."""
    return agreement(answer, intended) >= _MIN_AGREEMENT
