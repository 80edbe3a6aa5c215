"""The clauses of each kind's contract."""

import dataclasses
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from narrkit.config.build import construct, describe
from narrkit.config.schema import CHOICE, settings_of
from narrkit.core.interfaces import Component, CorpusEvaluator, Dataset, Evaluator, Objective
from narrkit.core.records import Example, Narrative, PreparedBatch, Question, QuestionRequest
from narrkit.registry.entries import installed
from narrkit.testing.samples import LONG, NON_ASCII, SAMPLES, Sample
from narrkit.testing.trials import (
    SEED,
    ContractViolation,
    EvaluatorTrial,
    QuestionerTrial,
    ReaderTrial,
    Trial,
    trial_for,
)
from narrkit.text.elements import ELEMENTS

_REPEATS = 2
_IF_EMPTY = "Return an empty result when there is nothing to do."
_IF_NON_ASCII = "Keep text as str, or encode it as UTF-8."
_IF_SETTINGS = "Give each setting a type annotation, and a default that YAML can hold."


class Clause(NamedTuple):
    name: str
    test: Callable[[], object]
    advice: str = ""
    """What to change if the test raises an exception of the component's own."""


class Skipped(Exception):
    """A clause cannot be tried. The message says why."""


def clauses_for(component: Component, data: Path | None, model: str) -> Iterator[Clause]:
    """A dataset is tried on `data`, and a backend on `model`."""
    yield Clause("settings survive a round trip", lambda: _check_round_trip(component), _IF_SETTINGS)
    trial = trial_for(component, model)
    if trial:
        yield from _list_clauses(trial)
    elif isinstance(component, Objective):
        yield from _objective_clauses(component)
    elif isinstance(component, Dataset):
        yield Clause("records with unique ids", lambda: _records(component, data))
        yield Clause("the same output again", lambda: _check_repeats(lambda: _records(component, data)))


def _list_clauses(trial: Trial) -> Iterator[Clause]:
    yield Clause("count and form", lambda: trial.results(SAMPLES))
    yield Clause("order", lambda: _check_order(trial))
    yield Clause("an empty batch", lambda: trial.results([]), _IF_EMPTY)
    yield Clause("non-ASCII text", lambda: trial.results([NON_ASCII]), _IF_NON_ASCII)
    yield Clause("a long text", trial.try_long_text, trial.IF_LONG_FAILS)
    yield Clause("the same output again", lambda: _check_repeats(lambda: _comparable_outputs(trial, SAMPLES)))
    if isinstance(trial, ReaderTrial):
        yield Clause("multiple choice", lambda: _check_choices(trial))
    if isinstance(trial, QuestionerTrial):
        requests = [QuestionRequest(SAMPLES[0].passage, element=element) for element in ELEMENTS]
        yield Clause("an element in place of an answer", lambda: trial.checked(requests, trial.call(requests)))
    if isinstance(trial, EvaluatorTrial):
        evaluator = trial.evaluator
        yield Clause("its metrics' directions", lambda: _check_directions(evaluator))
        if isinstance(evaluator, CorpusEvaluator):
            yield Clause("statistics that add up", lambda: _check_statistics(evaluator, trial))


def _objective_clauses(objective: Objective) -> Iterator[Clause]:
    long = LONG._replace(passage=LONG.passage[:20_000])
    yield Clause("form", lambda: _examples(objective, SAMPLES))
    yield Clause("an empty batch", lambda: _examples(objective, []), _IF_EMPTY)
    yield Clause("non-ASCII text", lambda: _examples(objective, [NON_ASCII]), _IF_NON_ASCII)
    yield Clause("a long text", lambda: _examples(objective, [long]))
    yield Clause("the same output again", lambda: _check_repeats(lambda: _examples(objective, SAMPLES)))


def _check_round_trip(component: Any) -> None:
    if not dataclasses.is_dataclass(component):
        raise ContractViolation("It is no dataclass. Put @dataclass above it, with its settings as fields.")
    saved = yaml.safe_load(yaml.safe_dump(describe(component)))
    del saved[CHOICE]
    # A part that only this program knows, such as a stub, cannot be named in a config, so it is passed as it is.
    unlisted_parts = {}
    for name in list(saved):
        if _names_unlisted_component(saved[name]):
            unlisted_parts[name] = getattr(component, name)
            del saved[name]
    rebuilt = construct(type(component), saved, "it", **unlisted_parts)
    for name in settings_of(component):
        before, after = getattr(component, name), getattr(rebuilt, name)
        if before != after:
            raise ContractViolation(f"{name} was {before!r:.60} and came back as {after!r:.60}. {_IF_SETTINGS}")


def _names_unlisted_component(node: object) -> bool:
    if not isinstance(node, dict):
        return False
    if CHOICE in node and all(entry.name != node[CHOICE] for entry in installed()):
        return True
    return any(map(_names_unlisted_component, node.values()))


def _comparable_outputs(trial: Trial, samples: Sequence[Sample]) -> list[object]:
    return [trial.comparable(result) for result in trial.results(samples)]


def _check_order(trial: Trial) -> None:
    alone = [_comparable_outputs(trial, [sample])[0] for sample in SAMPLES]
    together = map(trial.comparable, trial.call([trial.item(sample) for sample in SAMPLES]))
    for result, own in zip(together, alone, strict=False):  # another clause counts them
        if result != own and result in alone:
            raise ContractViolation("An item got another's result. If you sort or group a batch, restore its order.")


def _check_repeats(output: Callable[[], object]) -> None:
    first = output()
    for _ in range(_REPEATS):
        if output() != first:
            raise ContractViolation(
                "The same input gave another output. Take all randomness from the seed, with random.Random(seed), "
                "and keep no state between calls."
            )


def _check_choices(trial: ReaderTrial) -> None:
    """A reader may ignore the options, since narrkit then takes the one nearest to its answer."""
    options = tuple(sample.answer for sample in SAMPLES)
    questions = [dataclasses.replace(trial.item(sample), choices=options) for sample in SAMPLES]
    trial.checked(questions, trial.call(questions))
    method = trial.reader.choosing()
    if not isinstance(method, str) or not method:
        raise ContractViolation(
            f"`choosing` returned {method!r:.60}. Return a word that says how it picks, for the signature."
        )


def _check_directions(evaluator: Evaluator) -> None:
    if {"higher_is_better", "lower_is_better"} & vars(evaluator).keys():
        raise Skipped("It has a setting of its own named higher_is_better or lower_is_better.")
    higher, lower = evaluator.higher_is_better, evaluator.lower_is_better
    if isinstance(higher, str) or isinstance(lower, str):
        raise ContractViolation(
            'higher_is_better and lower_is_better are tuples of metric names. Write ("name",), with a comma.'
        )
    for metric in higher:
        if metric in lower:
            raise ContractViolation(f"{metric} is in both higher_is_better and lower_is_better. Keep it in one.")


def _check_statistics(evaluator: CorpusEvaluator, trial: Trial) -> None:
    by_metric = defaultdict(list)
    for statistics in evaluator.statistics([trial.item(sample) for sample in SAMPLES]):
        for metric, counts in statistics.items():
            by_metric[metric].append(counts)
    for metric, rows in by_metric.items():
        if len(set(map(len, rows))) > 1:
            raise ContractViolation(
                f"The items' statistics for {metric} differ in length. Give each the same counts, in order."
            )
        total = evaluator.total(metric, list(map(sum, zip(*rows, strict=True))))
        if not math.isfinite(total):
            raise ContractViolation(f"`total` gave {total} for {metric}. Give a finite number.")


def _examples(objective: Objective, samples: Sequence[Sample]) -> list[Example]:
    items = [_corpus_item(objective, sample, str(number)) for number, sample in enumerate(samples)]
    batch = objective.prepare(items, SEED)
    if not isinstance(batch, PreparedBatch) or not all(isinstance(example, Example) for example in batch.examples):
        raise ContractViolation(
            f"`prepare` returned {batch!r:.60}. Return a narrkit.PreparedBatch of narrkit.Examples."
        )
    story_ids = {item.story_id for item in items}
    if any(example.story_id not in story_ids for example in batch.examples):
        raise ContractViolation("An example lacks its item's story_id. Pass it on, since validation is split by story.")
    return batch.examples


def _corpus_item(objective: Objective, sample: Sample, story_id: str) -> Question | Narrative:
    if objective.item_type is Question:
        return Question(sample.question, sample.passage, id=story_id, story_id=story_id, references=(sample.answer,))
    if objective.item_type is not Narrative:
        raise Skipped(f"It takes {objective.item_type.__name__} records, of which there are no samples.")
    longer_telling = f"{sample.passage} That was long ago. Few remember it. So it goes."
    return Narrative(sample.passage, longer_telling, id=story_id, story_id=story_id)


def _records(dataset: Dataset, data: Path | None) -> list[Any]:
    if data is None:
        raise Skipped("It needs a sample of the data: give --data.")
    records = list(dataset.load(data, dataset.default_split))
    if not records or not all(dataclasses.is_dataclass(record) and hasattr(record, "id") for record in records):
        raise ContractViolation(
            f"`load` gave {records!r:.60}. Yield narrkit.Questions, Endings or Narratives, or a dataclass with an `id`."
        )
    commonest_id, count = Counter(record.id for record in records).most_common(1)[0]
    if count > 1:
        raise ContractViolation(f"The id '{commonest_id}' comes more than once. Give each record its own.")
    return records
