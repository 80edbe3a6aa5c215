"""Lays out the page: the open book, and a tab each to read, write and make a quiz."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gradio as gr

import narrkit
from narrkit import QuizQuestion, Step, Story
from narrkit.web.books import BEGINNING, WHOLE_STORY, OpenBook
from narrkit.web.views import view
from narrkit.web.work import Asking, Quizzing, Setup, Writing
from narrkit.web.worker import Progress, Worker

_NO_READER = "No other reader"
_SAMPLE_QUESTION = "Why was Ilse frightened?"
_SAMPLE_ENDING = "Zoë burned the letters."
_QUIZ_FILES = {"quiz.html": "Download a page to print", "quiz.xlsx": "Download a table"}
_TABS = ("read", "write", "quiz")

Updates = Iterator[dict[Any, Any]]


@dataclass(frozen=True)
class Settings:
    """What whoever started the server chose. A visitor can change none of it."""

    story: Path
    is_sample: bool
    readers: dict[str, Setup]
    """By name. The first answers every question, and a visitor may set another beside it."""
    writing: Setup
    is_steerable: bool
    quizzing: Setup


class Page:
    def __init__(self, settings: Settings, worker: Worker, downloads: Path) -> None:
        self._settings = settings
        self._worker = worker
        self._downloads = downloads
        with gr.Blocks(title="narrkit", analytics_enabled=False) as self.blocks:
            self._book_picker(OpenBook(settings.story, {}) if settings.is_sample else OpenBook.of(settings.story))
            with gr.Tab("Read"):
                self._read_tab()
            with gr.Tab("Write"):
                self._write_tab()
            with gr.Tab("Quiz"):
                self._quiz_tab()
            self._connect_book()
            self.blocks.unload(self._leave)

    def _book_picker(self, book: OpenBook) -> None:
        sample = narrkit.story_text(book.path) if self._settings.is_sample else ""
        self._first_book = book
        self._book = gr.State(book)
        self._title = gr.HTML(view("book", book.path.name, sample))
        with gr.Row(equal_height=True):
            self._upload = gr.UploadButton("Open a story (EPUB, PDF, text...)", size="md", min_width=240)
            self._place = gr.Dropdown([*book.places, WHOLE_STORY], value=book.first_place, label="I have read up to")
        self._book_status = gr.HTML()

    def _connect_book(self) -> None:
        shown = [self._readings, self._read_status, self._quiz, self._quiz_status]

        def forget(request: gr.Request) -> dict[Any, Any]:
            """What was shown may lie past the new place."""
            for tab in ("read", "quiz"):
                self._worker.cancel(_key(request, tab))
            return dict.fromkeys(shown, "") | self._offer_quiz([])

        def open_book(file: str, request: gr.Request) -> dict[Any, Any]:
            try:
                book = OpenBook.of(Path(file))
            except narrkit.NarrkitError as error:
                return {self._book_status: _problem(str(error).replace(file, Path(file).name))}
            return forget(request) | {
                self._book: book,
                self._book_status: "",
                self._title: view("book", book.path.name, ""),
                self._question: "",
                self._place: gr.update(choices=[*book.places, WHOLE_STORY], value=book.first_place),
                self._start: gr.update(choices=[BEGINNING, *book.places], value=BEGINNING),
            }

        cleared = [*shown, *self._quiz_controls]
        of_book = [self._book, self._book_status, self._title, self._question, self._place, self._start]
        # With its work cancelled, a tab's last update could otherwise come after this one.
        self._upload.upload(open_book, self._upload, [*cleared, *of_book], cancels=self._on_book)
        self._place.input(forget, None, cleared, cancels=self._on_book)

    def _read_tab(self) -> None:
        main, *others = self._settings.readers
        first_question = _SAMPLE_QUESTION if self._settings.is_sample else ""
        with gr.Row():
            self._question = gr.Textbox(first_question, label="Question", max_lines=1, scale=3, min_width=300)
            beside = gr.Dropdown([_NO_READER, *others], label="Compare with")
        button = self._buttons("Ask", "read")
        self._read_status, self._readings = gr.HTML(), gr.HTML(elem_id="readings")

        def ask(book: OpenBook, place: str, question: str, other: str, request: gr.Request) -> Updates:
            readers = {name: setup for name, setup in self._settings.readers.items() if name in (main, other)}
            work = Asking(book.path, book.flag_for(place), question, readers)
            for progress in self._worker.run(_key(request, "read"), work):
                status = view("status", progress, work.command)
                yield {self._read_status: status, self._readings: view("readings", progress.value)}

        inputs = [self._book, self._place, self._question, beside]
        outputs = [self._read_status, self._readings]
        self._on_book = [_on([button.click, self._question.submit], ask, inputs, outputs)]

    def _write_tab(self) -> None:
        ending = gr.Textbox(_SAMPLE_ENDING, label="How the story ends", max_lines=1)
        button = self._buttons("Write", "write")
        status, steps = gr.HTML(), gr.HTML(elem_id="steps")
        story = gr.State()
        text = gr.Textbox(label="The story", interactive=False, lines=3, buttons=["copy"], elem_id="story")
        save = gr.DownloadButton("Save the story", visible=False)
        with gr.Group(visible=False) as steering:
            number = gr.Radio([], label="Change a step", type="index")
            candidate = gr.Radio([], label="to another candidate", type="index")
            own = gr.Textbox(label="or to your own sentence", max_lines=1)
            resume = gr.Button("Continue from there")

        def write(work: Writing, request: gr.Request) -> Updates:
            for progress in self._worker.run(_key(request, "write"), work):
                so_far: Story | None = progress.value
                if so_far and not (progress.activity or progress.error or so_far.finished):
                    progress.warnings.append("The story is shorter than asked: the model gave no usable next step.")
                update: dict[Any, Any] = {status: view("status", progress, work.command), steps: view("steps", so_far)}
                update |= {story: so_far, text: so_far.text if so_far else ""}
                if progress.activity or not so_far:
                    yield update | {save: gr.update(visible=False), steering: gr.update(visible=False)}
                    continue
                file = self._new_download("story.txt")
                file.write_text(f"{so_far.text}\n", encoding="utf-8")
                labels = [f"Step {place}" for place in range(1, len(so_far.steps) + 1)]
                yield update | {
                    save: gr.update(value=str(file), visible=True),
                    steering: gr.update(visible=self._settings.is_steerable and bool(labels)),
                    number: gr.update(choices=labels, value=labels[0] if labels else None),
                    candidate: offer_candidates(so_far, 0),
                    own: "",
                }

        def begin(given: str, request: gr.Request) -> Updates:
            yield from write(Writing(given, self._settings.writing), request)

        def offer_candidates(written: Story, place: int) -> Any:
            candidates = written.steps[place].candidates if written.steps else ()
            return gr.update(choices=[f"{rank}. {one.text}" for rank, one in enumerate(candidates, 1)], value=None)

        def steer(written: Story, place: int, picked: int | None, typed: str, request: gr.Request) -> Updates:
            step = _changed(written.steps[place], picked, typed.strip())
            if step is None:
                yield {status: _problem("Pick a candidate, or type a sentence.")}
            else:
                yield from write(
                    Writing(written.ending, self._settings.writing, [*written.steps[:place], step]), request
                )

        outputs = [status, steps, story, text, save, steering, number, candidate, own]
        _on([button.click, ending.submit], begin, [ending], outputs)
        _on([number.input], offer_candidates, [story, number], [candidate])
        _on([resume.click, own.submit], steer, [story, number, candidate, own], outputs)

    def _quiz_tab(self) -> None:
        with gr.Row():
            self._start = gr.Dropdown([BEGINNING, *self._first_book.places], label="From")
            count = gr.Number(5, label="Questions", precision=0)
        button = self._buttons("Make a quiz", "quiz")
        self._quiz_status, self._quiz = gr.HTML(), gr.HTML(elem_id="quiz")
        questions = gr.State([])
        struck = gr.CheckboxGroup([], label="Strike out", type="index", visible=False, elem_id="struck")
        with gr.Row():
            page, table = (gr.DownloadButton(label, visible=False) for label in _QUIZ_FILES.values())
        self._quiz_controls = [questions, struck, page, table]

        def make(book: OpenBook, start: str, place: str, wanted: int | None, request: gr.Request) -> Updates:
            work = Quizzing(book.path, book.flag_for(start), book.flag_for(place), wanted or 0, self._settings.quizzing)
            for progress in self._worker.run(_key(request, "quiz"), work):
                status = view("status", progress, work.command)
                controls = self._offer_quiz([] if progress.activity else progress.value or [])
                yield controls | {self._quiz_status: status, self._quiz: view("quiz", progress.value)}

        def strike(made: list[QuizQuestion], places: list[int]) -> dict[Any, Any]:
            return self._offer_downloads([one for place, one in enumerate(made) if place not in places])

        outputs = [self._quiz_status, self._quiz, *self._quiz_controls]
        self._on_book.append(_on([button.click], make, [self._book, self._start, self._place, count], outputs))
        struck.input(strike, [questions, struck], [page, table], trigger_mode="always_last")

    def _offer_quiz(self, made: list[QuizQuestion]) -> dict[Any, Any]:
        questions, struck, *_ = self._quiz_controls
        labels = [f"{number}. {one.question}" for number, one in enumerate(made, start=1)]
        offer = gr.update(choices=labels, value=[], visible=bool(made))
        return {questions: made, struck: offer} | self._offer_downloads(made)

    def _offer_downloads(self, kept: Sequence[QuizQuestion]) -> dict[Any, Any]:
        updates = {}
        count = "1 question" if len(kept) == 1 else f"{len(kept)} questions"
        for button, (name, label) in zip(self._quiz_controls[-2:], _QUIZ_FILES.items(), strict=True):
            updates[button] = gr.update(visible=False)
            if kept:
                file = self._new_download(name)
                narrkit.save_quiz(kept, file)
                updates[button] = gr.update(value=str(file), label=f"{label} ({count})", visible=True)
        return updates

    def _buttons(self, label: str, tab: str) -> gr.Button:
        """The button that starts a tab's work, beside the one that cancels it."""

        def cancel(request: gr.Request) -> None:
            self._worker.cancel(_key(request, tab))

        with gr.Row():
            button = gr.Button(label, variant="primary", scale=3, min_width=140)
            gr.Button("Cancel", min_width=80).click(cancel)
        return button

    def _leave(self, request: gr.Request) -> None:
        for tab in _TABS:
            self._worker.cancel(_key(request, tab))

    def _new_download(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self._downloads)) / name


def _on(triggers: list[Any], handler: Callable[..., Any], inputs: list[Any], outputs: list[Any]) -> Any:
    """The worker queues the work and the page shows its progress, so Gradio does neither."""
    return gr.on(triggers, handler, inputs, outputs, concurrency_limit=None, show_progress="hidden")


def _key(request: gr.Request, tab: str) -> str:
    return f"{request.session_hash}/{tab}"


def _problem(message: str) -> str:
    return view("status", Progress(activity="", error=message))


def _changed(step: Step, picked: int | None, typed: str) -> Step | None:
    if typed:
        return replace(step, text=typed)
    if picked is None:
        return None
    return replace(step, text=step.candidates[picked].text, question=step.candidates[picked].question)
