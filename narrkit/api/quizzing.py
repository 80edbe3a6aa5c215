"""Makes a quiz on a person's story."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from narrkit.config.job import Job
from narrkit.core.errors import InputError, require_positive
from narrkit.core.progress import log, progress
from narrkit.core.records import Span
from narrkit.documents.book import Book
from narrkit.documents.document import Document
from narrkit.documents.stories import as_document
from narrkit.models.preflight import ready
from narrkit.models.quantizing import with_t5_precision
from narrkit.qa.evidence import within
from narrkit.quizzes.making import QuizMaker, QuizQuestion
from narrkit.quizzes.sheet import QuizSheet
from narrkit.retrievers.hybrid import PASSAGE_LENGTH, split_into_passages
from narrkit.text.english import warn_unless_english

MAX_QUESTIONS = 500
_MIN_PASSAGE_LENGTH = 400

OnProgress = Callable[[list[QuizQuestion]], object]


def quiz(
    story: str | Path,
    *overrides: str,
    count: int = 10,
    start: str | int | None = None,
    until: str | int | None = None,
    until_text: str | None = None,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> list[QuizQuestion]:
    """Write `count` questions on a story's text, or on the file at a `Path`, in the story's order.

    There are fewer if the story gives no more good ones. `start` is the first chapter to ask about, or a percentage.
    `until` and `until_text` are as in `ask`. `on_progress` is called now and then with the questions so far.
    """
    book = book_to_quiz(as_document(story), until, until_text)
    return make_quiz(book, count, start, overrides, settings, on_progress)


def save_quiz(questions: Sequence[QuizQuestion], out: str | Path, *, title: str = "Quiz") -> None:
    """Save a quiz in a new file: a table (.csv, .tsv or .xlsx) that `evaluate` reads, or an .html page to print."""
    QuizSheet(Path(out)).save(questions, title)


def book_to_quiz(document: Document, until: str | int | None, until_text: str | None) -> Book:
    """Reading until 100% leaves out prefaces and notes, which a quiz should not ask about."""
    reads_all = until is None and until_text is None
    return Book(document, until="100%" if reads_all else until, until_text=until_text)


def make_quiz(
    book: Book,
    count: int,
    start: str | int | None,
    overrides: Sequence[str],
    settings: Mapping[str, object],
    on_progress: OnProgress | None = None,
) -> list[QuizQuestion]:
    require_positive(count=count)
    if count > MAX_QUESTIONS:
        raise InputError(f"A quiz has at most {MAX_QUESTIONS} questions, not {count:,}. Make several, with --from.")
    passages = _passages(book, start, count)
    warn_unless_english(book.passage, "The story")
    job = ready(_in_int8(Job.compose("quiz", overrides, settings)))
    maker = QuizMaker(job.components["questioner"], job.components["reader"], passages, count, job.seed)
    questions: list[QuizQuestion] = []
    with progress("Writing questions", count) as advance:
        for batch in maker.batches():
            questions += [replace(one, evidence=book.spans_in_original(one.evidence)) for one in batch]
            questions.sort(key=lambda one: one.evidence[0].start)
            advance(len(batch))
            if on_progress:
                on_progress(list(questions))
    if len(questions) < count:
        log.warning("The story gave only %d of the %d questions that were asked for.", len(questions), count)
    return questions


def _in_int8(job: Job) -> Job:
    """Most candidates are dropped, so the speed of a T5 matters more than its last point of accuracy."""
    return replace(job, components={name: with_t5_precision(one, "int8") for name, one in job.components.items()})


def _passages(book: Book, start: str | int | None, count: int) -> list[Span]:
    """A short story gets shorter passages, since each gives only a few questions."""
    part = Span.of(book.passage, 0, len(book.passage)) if start is None else book.rest_from(start)
    headings = [replace(heading, start=heading.start - part.start) for heading in book.headings]
    length = min(max(len(part.text) // count, _MIN_PASSAGE_LENGTH), PASSAGE_LENGTH)
    return [within(part, span) for span in split_into_passages(part.text, headings, length)]
