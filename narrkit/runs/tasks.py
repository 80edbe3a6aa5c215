"""What a run evaluates: a reader on questions, a questioner on their answers, or a generator on endings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Protocol

from narrkit.config.job import Job
from narrkit.core.errors import InputError, NarrkitError
from narrkit.core.interfaces import OnStep
from narrkit.core.progress import log
from narrkit.core.records import Answer, Ending, Prediction, Question, QuestionRequest, Retrieval, Span, Story
from narrkit.core.storage import digest
from narrkit.qa.pipeline import WHOLE, is_long, read, reading_plan
from narrkit.qa.questioning import write_questions
from narrkit.runs.folder import Line, story_in
from narrkit.runs.slicing import slices_of

_QUESTIONS_IN_A_BATCH = 64
_LONG_QUESTIONS_IN_A_BATCH = 4  # each takes many passages to answer
_KEPT_FOR_QUESTIONERS = ("id", "story_id", "passage_id", "prediction", "slices")


class Task(Protocol):
    """All that a run needs to know about its items. A prediction is saved as a line, and scored from that line."""

    kind: ClassVar[str]
    """The kind of component that is evaluated."""
    item_type: ClassVar[type]

    def batches(self, items: Sequence[Any]) -> Iterator[Sequence[Any]]:
        """The items in order, in the batches that are predicted and saved together."""

    def predict(self, job: Job, items: Sequence[Any]) -> list[Line]:
        """A line of predictions.jsonl for each item."""

    def blank(self, item: Any) -> Line:
        """The line of an item that failed."""

    def prediction(self, item: Any, line: Line) -> Prediction:
        """What an evaluator is given for a saved line."""

    def item(self, line: Line, passages: Mapping[str, str]) -> Any:
        """The item that a saved line was made from, for scoring without the dataset."""

    def passages(self, items: Sequence[Any]) -> dict[str, str]:
        """The texts that the lines refer to by id."""

    def text_of(self, item: Any) -> str:
        """The text whose language is checked."""

    def unused_kinds(self, items: Sequence[Any]) -> set[str]:
        """The kinds of component that have no effect on these items."""


class Answering:
    """A reader answers questions."""

    kind: ClassVar[str] = "reader"
    item_type: ClassVar[type] = Question

    def batches(self, questions: Sequence[Question]) -> Iterator[Sequence[Question]]:
        batch: list[Question] = []
        for question in questions:
            batch.append(question)
            if len(batch) == _QUESTIONS_IN_A_BATCH or sum(map(is_long, batch)) == _LONG_QUESTIONS_IN_A_BATCH:
                yield batch
                batch = []
        if batch:
            yield batch

    def predict(self, job: Job, questions: Sequence[Question]) -> list[Line]:
        reader, qa = job.components["reader"], job.components.get("qa")
        lines = []
        for question, answer in zip(questions, read(reader, questions, qa), strict=True):
            is_whole = reading_plan(reader, question, qa).method == WHOLE
            lines.append(answer_line(question, answer) | {"whole_story": is_whole})
        return lines

    def blank(self, question: Question) -> Line:
        return answer_line(question, Answer(""))

    def prediction(self, question: Question, line: Line) -> Prediction:
        retrieval = None
        if "retrieved" in line:
            retrieval = Retrieval(_spans(question.passage, line["retrieved"]), line["retrieval_depth"])
        return Prediction(line["prediction"], question.references, question=question, retrieval=retrieval)

    def item(self, line: Line, passages: Mapping[str, str]) -> Question:
        return Question(
            text=line["question"],
            passage=passages[line["passage_id"]],
            id=line["id"],
            story_id=line["story_id"],
            references=tuple(line["references"]),
            slices=line["slices"],
            choices=tuple(line.get("choices", ())),
            reference_spans=_spans(passages[line["passage_id"]], line.get("reference_spans", ())),
        )

    def passages(self, questions: Sequence[Question]) -> dict[str, str]:
        distinct = dict.fromkeys(question.passage for question in questions)
        return {_passage_id(passage): passage for passage in distinct}

    def text_of(self, question: Question) -> str:
        return question.passage

    def unused_kinds(self, questions: Sequence[Question]) -> set[str]:
        return set() if any(map(is_long, questions)) else {"qa"}


def answer_line(question: Question, answer: Answer) -> Line:
    passage_id = _passage_id(question.passage)
    line: Line = {
        "id": question.id,
        "story_id": question.story_id or passage_id,
        "passage_id": passage_id,
        "question": question.text,
        "prediction": answer.text,
        "evidence": _offsets(answer.evidence),
        "references": list(question.references),
        "slices": slices_of(question),
    }
    if answer.reply is not None:
        line["reply"] = answer.reply
    if question.choices:
        line["choices"] = list(question.choices)
    if question.reference_spans:
        line["reference_spans"] = _offsets(question.reference_spans)
    if answer.retrieval:
        line["retrieved"] = _offsets(answer.retrieval.spans)
        line["retrieval_depth"] = answer.retrieval.depth
    if answer.runners_up is not None:  # it comes from a long story
        line["score"] = answer.score
        line["found"] = answer.found
        line["chapters"] = [span.chapter for span in answer.evidence]
    return line


class Questioning(Answering):
    """A questioner writes the question for each answer, and the dataset's own question is the reference."""

    kind: ClassVar[str] = "questioner"

    def predict(self, job: Job, questions: Sequence[Question]) -> list[Line]:
        written = write_questions(job.components["questioner"], list(map(_request_for, questions)))
        return [
            self.blank(question) | {"prediction": one.text} for question, one in zip(questions, written, strict=True)
        ]

    def blank(self, question: Question) -> Line:
        line = answer_line(question, Answer(""))
        given = question.references[0] if question.references else ""
        return {key: line[key] for key in _KEPT_FOR_QUESTIONERS} | {"answer": given, "references": [question.text]}

    def prediction(self, question: Question, line: Line) -> Prediction:
        return Prediction(
            line["prediction"], (question.text,), request=QuestionRequest(question.passage, line["answer"])
        )

    def item(self, line: Line, passages: Mapping[str, str]) -> Question:
        return super().item(line | {"question": line["references"][0], "references": [line["answer"]]}, passages)

    def unused_kinds(self, questions: Sequence[Question]) -> set[str]:
        return set()


def _request_for(question: Question) -> QuestionRequest:
    if not question.references:
        raise InputError(f'"{question.text:.60}" has no answer to write a question for. Add one, or leave it out.')
    return QuestionRequest(question.passage, question.references[0])


def _offsets(spans: Sequence[Span]) -> list[list[int]]:
    return [[span.start, span.end] for span in spans]


def _spans(passage: str, offsets: Sequence[Sequence[int]]) -> tuple[Span, ...]:
    return tuple(Span.of(passage, start, end) for start, end in offsets)


@lru_cache(maxsize=8)  # a book is hashed once for all its questions
def _passage_id(passage: str) -> str:
    return digest(passage)


@dataclass(frozen=True)
class Writing:
    """A generator writes a story for each ending."""

    on_step: OnStep | None = None

    kind: ClassVar[str] = "generator"
    item_type: ClassVar[type] = Ending

    def batches(self, endings: Sequence[Ending]) -> Iterator[Sequence[Ending]]:
        for ending in endings:  # a story takes long enough to be worth saving at once
            yield [ending]

    def write(self, job: Job, endings: Sequence[Ending]) -> list[Story]:
        generator = job.components["generator"]
        seeded = [replace(ending, seed=job.seed + ending.seed, references=()) for ending in endings]
        stories = generator.generate(seeded, on_step=self.on_step) if self.on_step else generator.generate(seeded)
        if len(stories) != len(endings) or not all(map(_ends_with, stories, endings)):
            raise NarrkitError(f"{type(generator).__name__} must return one story for each ending, ending with it.")
        for story in stories:
            if not story.finished:
                log.warning('The story for "%.60s" is unfinished: the model gave no usable next step.', story.ending)
        return stories

    def predict(self, job: Job, endings: Sequence[Ending]) -> list[Line]:
        return list(map(story_line, endings, self.write(job, endings)))

    def blank(self, ending: Ending) -> Line:
        return story_line(ending, Story.backward(ending.text, []))

    def prediction(self, ending: Ending, line: Line) -> Prediction:
        story = story_in(line)
        # The ending is given, so matching it must earn no score.
        return Prediction(story.lead_up if ending.references else story.text, ending.references, story=story)

    def item(self, line: Line, passages: Mapping[str, str]) -> Ending:
        return Ending(line["ending"], id=line["id"], references=tuple(line.get("references", ())))

    def passages(self, endings: Sequence[Ending]) -> dict[str, str]:
        return {}

    def text_of(self, ending: Ending) -> str:
        return ending.text

    def unused_kinds(self, endings: Sequence[Ending]) -> set[str]:
        return set()


def _ends_with(story: Story, ending: Ending) -> bool:
    return story.text.endswith(ending.text)


def story_line(ending: Ending, story: Story) -> Line:
    line = {"id": ending.id, "story_id": digest(ending.text), **asdict(story), "slices": {}}
    if ending.references:
        line["references"] = list(ending.references)
    return line


def task_of(config: Mapping[str, Any]) -> Task:
    """The task of a job's components, or of a saved config."""
    if "generator" in config:
        return Writing()
    return Questioning() if "questioner" in config else Answering()
