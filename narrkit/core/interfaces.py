"""The kinds of component.

A component is a dataclass: its fields are its settings, its docstring is its help, and it has one required method.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar

from narrkit.core.code_hash import value_hash
from narrkit.core.records import (
    Answer,
    Ending,
    Narrative,
    Passage,
    Prediction,
    PreparedBatch,
    Question,
    QuestionRequest,
    Step,
    Story,
    WrittenQuestion,
)

SHORT_PASSAGE = 8000
"""The most characters of a passage that is always read whole, in one piece or in several."""

OnStep = Callable[[Ending, Step], object]
"""Called with each step as it is made. If it returns a Step, a `steerable` generator continues from that one."""

LoadSplit = Callable[[str], list[Question]]
"""Returns the questions of another split of the job's dataset, such as "train"."""


class Component(ABC):
    """The base of every kind. A plugin declares a kind of its own by subclassing this and setting `KIND`."""

    KIND: ClassVar[str]
    speed_settings: ClassVar[tuple[str, ...]] = ()
    """The settings that do not affect results, such as a timeout. A run can be resumed after they change."""

    @property
    def unused_settings(self) -> tuple[str, ...]:
        """The settings that its other settings leave unused. A model in one is not checked, downloaded or recorded."""
        return ()

    def check(self) -> None:  # noqa: B027 - optional
        """Raise InputError if a setting is wrong or something needed is missing. Runs before any model loads."""

    def signature(self) -> str:
        """Any setting that changes what a score means, to be spelt out in a run's signature."""
        return ""


class Reader(Component):
    """Answers questions about stories."""

    KIND = "reader"

    @abstractmethod
    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        """One answer for each question, in order."""

    def fits(self, question: Question) -> bool:
        """Whether the passage can be read at once. `narrkit.read` splits or searches one that cannot.

        By default it must fit every reader that this one wraps, or else have at most 8,000 characters.
        """
        wrapped = wrapped_readers(self).values()
        return all(reader.fits(question) for reader in wrapped) if wrapped else len(question.passage) <= SHORT_PASSAGE

    def set_up(self, seed: int, load_split: LoadSplit | None) -> None:
        """Called before a job's first question, also on a wrapped reader. `load_split` is None without a dataset."""

    def choosing(self) -> str:
        """How it picks among a question's `choices`, for a run's signature.

        By default as the readers that it wraps do, or else the option nearest to its answer.
        """
        methods = dict.fromkeys(reader.choosing() for reader in wrapped_readers(self).values())
        return "+".join(methods) or "nearest"

    def answerability(self, questions: Sequence[Question]) -> list[float | None]:
        """The probability that each passage answers its question, or None if it cannot tell.

        `ask` and `quiz` use it. By default it asks the first reader that it wraps.
        """
        for reader in wrapped_readers(self).values():
            return reader.answerability(questions)
        return [None] * len(questions)

    def prompt_text(self, question: Question) -> str | None:
        """Exactly what its model is given for a question, if it has a prompt."""
        return None


class Retriever(Component):
    """Finds the passages of a long story that a question needs."""

    KIND = "retriever"
    needs_references: ClassVar[bool] = False
    """Whether it is an oracle, which is shown the questions' references."""

    @abstractmethod
    def retrieve(self, questions: Sequence[Question], count: int) -> list[list[Passage]]:
        """For each question, at most `count` parts of its `passage`, the most relevant first."""


class Questioner(Component):
    """Writes questions about passages."""

    KIND = "questioner"

    @abstractmethod
    def write(self, requests: Sequence[QuestionRequest]) -> list[WrittenQuestion]:
        """One question for each request, in order. If a request has no answer, it writes that too."""


class Generator(Component):
    """Writes stories that lead to given endings."""

    KIND = "generator"
    steerable: ClassVar[bool] = False
    """Whether `on_step` may return another Step to take the place of the one that it was shown."""

    @abstractmethod
    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        """One story for each ending, in order. `on_step` is called with each step as it is made."""

    def prompt_tokens(self, ending: Ending) -> int | None:
        """About how many tokens it sends to its model for one story, if it can tell. A served job announces them."""
        return None


class Evaluator(Component):
    """Scores answers or stories, one by one."""

    KIND = "evaluator"
    higher_is_better: ClassVar[tuple[str, ...]] = ()
    lower_is_better: ClassVar[tuple[str, ...]] = ()
    """The names of its metrics, by direction. A metric in neither, such as a length, has no best value."""
    score_range: ClassVar[tuple[float, float] | None] = None
    """The lowest and highest possible score. Intervals need it to be right near those ends."""

    @abstractmethod
    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        """The scores of each prediction by metric name, in order; empty for one that cannot be scored."""

    def protocol(self) -> str:
        """Whatever the scores depend on, for a run's signature. By default, all its settings."""
        return ",".join(_spelled_out(self))


class CorpusEvaluator(Evaluator):
    """Scores a set of answers as a whole, as BLEU does, from statistics that add up over its items."""

    @abstractmethod
    def statistics(self, predictions: Sequence[Prediction]) -> list[dict[str, list[float]]]:
        """The counts of each prediction by metric name, in order; empty for one that cannot be scored."""

    @abstractmethod
    def total(self, metric: str, sums: Sequence[float]) -> float:
        """The score of a set of items, from the sums of their statistics."""

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        """Each prediction's score as a set of one. It is shown beside the item, and never averaged."""
        scores = []
        for statistics in self.statistics(predictions):
            scores.append({metric: self.total(metric, counts) for metric, counts in statistics.items()})
        return scores


class Dataset(Component):
    """Reads questions, endings or narratives from files."""

    KIND = "dataset"
    default_split: ClassVar[str | None] = None
    default_evaluators: ClassVar[tuple[str, ...]] = ()
    """The names of the evaluators that it is usually scored with, if not the command's own."""

    @abstractmethod
    def load(self, path: Path, split: str | None) -> Iterable[Any]:
        """The records of one split, each with an `id` that is unique and stable."""

    @classmethod
    def recognizes(cls, folder: Path) -> bool:
        """Whether a folder has this dataset's layout, so that `--data` needs no `dataset=`."""
        return False


class Objective(Component):
    """Turns a corpus into training examples."""

    KIND = "objective"
    item_type: ClassVar[type] = Narrative
    default_dataset: ClassVar[str] = "pairs"
    used_by: ClassVar[str | None] = "reader=prompt"
    """The override for the component that uses a model trained on it, for `train --eval-data`."""
    single_threaded: ClassVar[bool] = False
    """If so, a copy of it runs on each core."""
    published_shares: ClassVar[Mapping[tuple[str, str], float]] = {}
    """A paper's percentages, to print beside the counts with the same keys."""

    @abstractmethod
    def prepare(self, items: Sequence[Any], seed: int) -> PreparedBatch:
        """The examples from one batch of the corpus."""


def wrapped_readers(component: Component) -> dict[str, Reader]:
    """The readers in a component's slots, by the name of the setting."""
    settings = {name: getattr(component, name) for name in _setting_names(component)}
    return {name: value for name, value in settings.items() if isinstance(value, Reader)}


def _spelled_out(component: Component, prefix: str = "") -> list[str]:
    """A component's settings as `name=value`, with those of the components that it holds."""
    settings = []
    for name, value in vars(component).items():
        if prefix and name.startswith("_"):  # a held reader's state, such as the job's seed
            continue
        if isinstance(value, str | int | float):
            settings.append(f"{prefix}{name}={value}")
        elif isinstance(value, Component):
            settings += _spelled_out(value, f"{prefix}{name}.")
        elif hasattr(value, "id") and hasattr(value, "precision"):  # a Model, which core/ may not import
            settings.append(f"{prefix}{name}={model_name(value)}")
        elif value is not None and name in _setting_names(component):
            settings.append(f"{prefix}{name}=#{value_hash(value)}")
    return settings


def _setting_names(component: Component) -> list[str]:
    if is_dataclass(component):
        return [field.name for field in fields(component) if field.init]
    return [name for name in vars(component) if not name.startswith("_")]


def model_name(model: Any) -> str:
    """The settings of a Model that its output depends on, for a protocol."""
    revision = f"@{model.revision}" if model.revision else ""
    adapter = f"+{model.adapter}" if model.adapter else ""
    max_input = f",max_input={model.max_input}" if model.max_input else ""
    precision = "" if model.backend.served else f",{model.chosen_precision}"
    return f"{model.id}{revision}{adapter}{precision}{max_input}"


def direction_of(evaluator: type[Evaluator], metric: str) -> str | None:
    """Whether `higher` or `lower` is better, if the evaluator's class says so of that metric, at any `@k`."""
    names = {metric, metric.partition("@")[0]}
    for direction, metrics in (("higher", evaluator.higher_is_better), ("lower", evaluator.lower_is_better)):
        if isinstance(metrics, tuple | list) and names.intersection(metrics):  # a plugin may have such a setting
            return direction
    return None
