"""How each list-in, list-out kind is tried: what it is given, and what it must give back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Any, ClassVar

from narrkit.core.errors import InputError
from narrkit.core.interfaces import SHORT_PASSAGE, Component, Evaluator, Generator, Questioner, Reader, Retriever
from narrkit.core.records import (
    Answer,
    Completion,
    Decoding,
    Ending,
    Passage,
    Prediction,
    Question,
    QuestionRequest,
    Span,
    Step,
    Story,
    WrittenQuestion,
)
from narrkit.models.model import Backend, Model
from narrkit.qa.pipeline import read
from narrkit.testing.samples import LONG, Sample, filler

SEED = 7
_PASSAGES_ASKED_FOR = 3
_COUNT_CHARACTERS = "Count characters, and use narrkit.Span.of."


class ContractViolation(Exception):
    """A clause is broken. The message says what to change."""


class Trial(ABC):
    """Calls a component's one required method on samples."""

    METHOD: ClassVar[str]
    IF_LONG_FAILS = "If the text is too long for it, raise narrkit.InputError."

    @abstractmethod
    def item(self, sample: Sample) -> Any:
        """The sample as the kind of item that the method takes."""

    @abstractmethod
    def call(self, items: Sequence[Any]) -> Any:
        """Whatever the method returns."""

    @abstractmethod
    def check_result(self, item: Any, result: Any) -> None:
        """Raise ContractViolation if this cannot be the result for that item."""

    def comparable(self, result: Any) -> object:
        """The part of a result that must not depend on rounding."""
        return result.text

    def results(self, samples: Sequence[Sample]) -> list[Any]:
        """The checked result for each sample."""
        items = [self.item(sample) for sample in samples]
        return self.checked(items, self.call(items))

    def checked(self, items: Sequence[Any], results: Any) -> list[Any]:
        if not isinstance(results, list):
            raise ContractViolation(f"`{self.METHOD}` returned a {type(results).__name__}. Return a list.")
        if len(results) != len(items):
            raise ContractViolation(
                f"`{self.METHOD}` gave {len(results)} results for {len(items)} items. Give one for each."
            )
        for item, result in zip(items, results, strict=True):
            self.check_result(item, result)
        return results

    def try_long_text(self) -> None:
        with suppress(InputError):  # most kinds may refuse it, in words
            self.results([LONG])


@dataclass
class ReaderTrial(Trial):
    METHOD = "answer"
    IF_LONG_FAILS = "Define `fits`, so that narrkit splits the text."

    reader: Reader

    def item(self, sample: Sample) -> Question:
        return Question(sample.question, sample.passage)

    def call(self, items: Sequence[Question]) -> Any:
        return self.reader.answer(items)

    def check_result(self, item: Question, result: Any) -> None:
        if not isinstance(result, Answer) or not isinstance(result.text, str):
            raise ContractViolation(f"It gave {result!r:.60}. Give narrkit.Answer(text).")
        if result.score is not None and not 0 <= result.score <= 1:
            raise ContractViolation(f"It gave the score {result.score}. Give a confidence from 0 to 1, or None.")
        if not all(_lies_in(item.passage, span) for span in result.evidence):
            raise ContractViolation(f"Its evidence is not the passage's text at those offsets. {_COUNT_CHARACTERS}")
        if "\ufffd" in result.text or "Ã" in result.text:
            raise ContractViolation(
                f"It garbled a letter, in {result.text!r:.60}. Keep text as str, or encode it as UTF-8."
            )

    def try_long_text(self) -> None:
        questions = [self.item(LONG._replace(passage=LONG.passage[:length])) for length in (SHORT_PASSAGE, None)]
        self.checked(questions, read(self.reader, questions))


@dataclass
class RetrieverTrial(Trial):
    METHOD = "retrieve"
    IF_LONG_FAILS = "A retriever must take a story of any length. Split it into passages."

    retriever: Retriever

    def item(self, sample: Sample) -> Question:
        """The question on a story that tells its answer more often than passages are asked for."""
        if sample is LONG:
            return _question(sample)
        chapter = f"{sample.passage}\n\n{filler(50)}"
        return _question(sample._replace(passage="\n\n".join([chapter] * (_PASSAGES_ASKED_FOR + 2))))

    def call(self, items: Sequence[Question]) -> Any:
        return self.retriever.retrieve(items, _PASSAGES_ASKED_FOR)

    def check_result(self, item: Question, result: Any) -> None:
        if not isinstance(result, list) or not all(isinstance(passage, Passage) for passage in result):
            raise ContractViolation(f"It gave {result!r:.60} for a question. Give a list of narrkit.Passages.")
        if len(result) > _PASSAGES_ASKED_FOR:
            raise ContractViolation(
                f"It gave {len(result)} passages for a `count` of {_PASSAGES_ASKED_FOR}. Give at most that."
            )
        for passage in result:
            if not _lies_in(item.passage, passage.span):
                raise ContractViolation(f"A passage is not the story's text at its offsets. {_COUNT_CHARACTERS}")
            if not 0 <= passage.relevance <= 1:
                raise ContractViolation(f"It gave the relevance {passage.relevance}. Scale it to lie from 0 to 1.")
        if any(first.relevance < second.relevance for first, second in pairwise(result)):
            raise ContractViolation("Its passages are not in order of relevance. Put the most relevant first.")

    def comparable(self, result: list[Passage]) -> object:
        return [passage.span for passage in result]

    def try_long_text(self) -> None:
        self.results([LONG])


@dataclass
class QuestionerTrial(Trial):
    METHOD = "write"

    questioner: Questioner

    def item(self, sample: Sample) -> QuestionRequest:
        return QuestionRequest(sample.passage, sample.answer)

    def call(self, items: Sequence[QuestionRequest]) -> Any:
        return self.questioner.write(items)

    def check_result(self, item: QuestionRequest, result: Any) -> None:
        if not isinstance(result, WrittenQuestion) or not all(isinstance(one, str) for one in astuple(result)):
            raise ContractViolation(f"It gave {result!r:.60}. Give narrkit.WrittenQuestion(text, answer).")
        if item.answer and result.answer != item.answer:
            raise ContractViolation("It changed the answer that it was given. Pass the request's answer on as it is.")
        if result.text and not result.answer:
            raise ContractViolation("It gave a question with no answer. If the request has none, write one.")


@dataclass
class GeneratorTrial(Trial):
    METHOD = "generate"

    generator: Generator

    def item(self, sample: Sample) -> Ending:
        return Ending(f'{sample.passage}\n  "At last," she said', seed=SEED)

    def call(self, items: Sequence[Ending]) -> Any:
        return self.generator.generate(items, on_step=lambda ending, step: None)

    def check_result(self, item: Ending, result: Any) -> None:
        if not isinstance(result, Story):
            raise ContractViolation(f"It gave {result!r:.60}. Give a narrkit.Story.")
        if result.ending != item.text or not result.text.endswith(item.text):
            raise ContractViolation(
                "A story does not end with its own ending, to the character. Build it with narrkit.Story.backward."
            )


@dataclass
class EvaluatorTrial(Trial):
    METHOD = "score"

    evaluator: Evaluator

    def item(self, sample: Sample) -> Prediction:
        """Both an answer and a story, so that it suits an evaluator of either."""
        ending = sample.answer or sample.passage[:50]
        story = Story.backward(ending, [Step(sample.passage, sample.question)])
        return Prediction(story.text, (sample.answer,), _question(sample), story)

    def call(self, items: Sequence[Prediction]) -> Any:
        return self.evaluator.score(items)

    def check_result(self, item: Prediction, result: Any) -> None:
        try:
            is_sound = all(isinstance(name, str) and math.isfinite(score) for name, score in result.items())
        except (AttributeError, TypeError):
            is_sound = False
        if not is_sound:
            raise ContractViolation(f"It gave {result!r:.60}. Give a dict of finite numbers by name, or an empty one.")

    def comparable(self, result: dict[str, float]) -> object:
        return {name: round(score, 2) for name, score in result.items()}


class BackendTrial(Trial):
    METHOD = "generate"

    def __init__(self, backend: Backend, model: str) -> None:
        self._backend = backend
        self._model = Model(model, backend=backend)
        self._decoding = Decoding(max_tokens=4)
        if "sampling" in backend.abilities:  # so low a temperature that every sample is the likeliest reply
            self._decoding = Decoding(max_tokens=4, count=2, temperature=0.001)

    def item(self, sample: Sample) -> str:
        return sample.passage

    def call(self, items: Sequence[str]) -> Any:
        return self._backend.generate(self._model, items, self._decoding)

    def check_result(self, item: str, result: Any) -> None:
        is_full_list = isinstance(result, list) and len(result) == self._decoding.count
        if not is_full_list or not all(isinstance(reply, Completion) for reply in result):
            raise ContractViolation(
                f"It gave {result!r:.60} for a prompt. Give a list of decoding.count narrkit.Completions."
            )

    def comparable(self, result: list[Completion]) -> object:
        return result[0].text


def trial_for(component: Component, model: str) -> Trial | None:
    """The trial of the component's kind, if that takes a list and gives one. A backend is tried on `model`."""
    match component:
        case Reader():
            return ReaderTrial(component)
        case Retriever():
            return RetrieverTrial(component)
        case Questioner():
            return QuestionerTrial(component)
        case Generator():
            return GeneratorTrial(component)
        case Evaluator():
            return EvaluatorTrial(component)
        case Backend():
            return BackendTrial(component, model)
    return None


def _question(sample: Sample) -> Question:
    return Question(sample.question, sample.passage, references=(sample.answer,))


def _lies_in(text: str, span: Span) -> bool:
    return text[span.start : span.end] == span.text
