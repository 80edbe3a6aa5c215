"""The two things that a run can do with its items: answer them, or write toward them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import ClassVar

from narrkit.config.job import Job
from narrkit.core.errors import NarrkitError
from narrkit.core.interfaces import OnStep
from narrkit.core.records import Answer, Ending, Prediction, Question, Story
from narrkit.core.storage import digest
from narrkit.qa.reading import read
from narrkit.runs.folder import Line
from narrkit.runs.slicing import slices_of

Outcome = tuple[Line, Prediction]


@dataclass(frozen=True)
class Answering:
    job: Job

    kind: ClassVar[str] = "reader"
    item_type: ClassVar[type] = Question
    chunk: ClassVar[int] = 64

    def passages(self, questions: Sequence[Question]) -> dict[str, str]:
        return {digest(question.passage): question.passage for question in questions}

    def text_of(self, question: Question) -> str:
        return question.passage

    def predict(self, questions: Sequence[Question]) -> list[Outcome]:
        return list(map(self._outcome, questions, read(self.job.components["reader"], questions)))

    def blank(self, question: Question) -> Outcome:
        """What a question that failed is scored as."""
        return self._outcome(question, Answer(""))

    def _outcome(self, question: Question, answer: Answer) -> Outcome:
        passage_id = digest(question.passage)
        line = {
            "id": question.id,
            "story_id": question.story_id or passage_id,
            "passage_id": passage_id,
            "question": question.text,
            "prediction": answer.text,
            "evidence": [[span.start, span.end] for span in answer.evidence],
            "references": list(question.references),
            "slices": slices_of(question),
        }
        return line, Prediction(answer.text, question.references, question=question)


@dataclass(frozen=True)
class Writing:
    job: Job
    on_step: OnStep | None = None

    kind: ClassVar[str] = "generator"
    item_type: ClassVar[type] = Ending
    chunk: ClassVar[int] = 1  # a story takes long enough to be worth saving at once

    def passages(self, endings: Sequence[Ending]) -> dict[str, str]:
        return {}

    def write(self, endings: Sequence[Ending]) -> list[Story]:
        generator = self.job.components["generator"]
        seeded = [replace(ending, seed=self.job.seed + ending.seed) for ending in endings]
        stories = generator.generate(seeded, on_step=self.on_step) if self.on_step else generator.generate(seeded)
        if len(stories) != len(endings) or not all(
            s.text.endswith(e.text) for s, e in zip(stories, endings, strict=True)
        ):
            raise NarrkitError(f"{type(generator).__name__} must return one story for each ending, ending with it.")
        return stories

    def text_of(self, ending: Ending) -> str:
        return ending.text

    def predict(self, endings: Sequence[Ending]) -> list[Outcome]:
        return list(map(self._outcome, endings, self.write(endings)))

    def blank(self, ending: Ending) -> Outcome:
        return self._outcome(ending, Story.backward(ending.text, []))

    def _outcome(self, ending: Ending, story: Story) -> Outcome:
        line = {"id": ending.id, "story_id": digest(ending.text), **asdict(story), "slices": {}}
        return line, Prediction(story.text, story=story)


Task = Answering | Writing
