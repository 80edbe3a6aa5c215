"""The clauses of each kind's contract."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from narrkit.config.build import construct, describe
from narrkit.config.schema import CHOICE, settings_of
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Component, Dataset, Objective
from narrkit.core.records import Ending, Example, Harvest, Narrative, Question
from narrkit.registry.entries import installed
from narrkit.testing.trials import FOREIGN, LONG, SAMPLES, Sample, Trial, trial_for

Clause = tuple[str, Callable[[], object], str]
"""Its name, its test, and the advice if that raises."""

_RUNS = 3
_IF_EMPTY = "Return an empty result when there is nothing to do."
_IF_FOREIGN = "Keep text as str, or encode it as UTF-8."
_IF_LONG = "Define `fits` if it is a Reader, so that narrkit splits the text. Otherwise raise narrkit.InputError."
_IF_SETTINGS = "Give each setting a type annotation, and a default that YAML can hold."
_SEEDED = "Take all randomness from the seed, with random.Random(seed), and keep no state between calls."


class Breach(Exception):
    """A clause is broken. The message says what to change."""


class Skipped(Exception):
    """A clause cannot be tried. The message says why."""


class Fixtures(NamedTuple):
    data: Path | None
    model: str


def clauses_for(component: Component, fixtures: Fixtures) -> Iterator[Clause]:
    yield "settings survive a round trip", partial(_round_trip, component), _IF_SETTINGS
    if trial := trial_for(component, fixtures.model):
        yield "count and form", partial(_results, trial, SAMPLES), ""
        yield "order", partial(_order, trial), ""
        yield "an empty batch", partial(_results, trial, []), _IF_EMPTY
        yield "non-ASCII text", partial(_results, trial, [FOREIGN]), _IF_FOREIGN
        yield "a long text", partial(_long, trial), _IF_LONG
        yield "the same output again", partial(_repeats, lambda: _gists(trial, SAMPLES)), ""
    elif isinstance(component, Objective):
        yield "form", partial(_examples, component, SAMPLES), ""
        yield "an empty batch", partial(_examples, component, []), _IF_EMPTY
        yield "non-ASCII text", partial(_examples, component, [FOREIGN]), _IF_FOREIGN
        yield "a long text", partial(_examples, component, [(LONG[0][:20_000], *LONG[1:])]), ""
        yield "the same output again", partial(_repeats, partial(_examples, component, SAMPLES)), ""
    elif isinstance(component, Dataset):
        yield "records with unique ids", partial(_records, component, fixtures.data), ""
        yield "the same output again", partial(_repeats, partial(_records, component, fixtures.data)), ""


def _round_trip(component: Any) -> None:
    if not dataclasses.is_dataclass(component):
        raise Breach("It is no dataclass. Put @dataclass above it, with its settings as fields.")
    node = yaml.safe_load(yaml.safe_dump(describe(component)))
    del node[CHOICE]
    # A part that only this program knows, such as a stand-in, cannot be named in a config.
    parts = {name: getattr(component, name) for name in node if _is_unlisted(node[name])}
    rebuilt = construct(type(component), {name: node[name] for name in node if name not in parts}, "it", **parts)
    for name in settings_of(component):
        if (before := getattr(component, name)) != (after := getattr(rebuilt, name)):
            raise Breach(f"{name} was {before!r:.60} and came back as {after!r:.60}. {_IF_SETTINGS}")


def _is_unlisted(node: object) -> bool:
    if not isinstance(node, dict):
        return False
    is_unknown = CHOICE in node and all(entry.name != node[CHOICE] for entry in installed())
    return is_unknown or any(map(_is_unlisted, node.values()))


def _results(trial: Trial, samples: Sequence[Sample], call: Callable[[Sequence[Any]], Any] | None = None) -> list[Any]:
    items = list(map(trial.item, samples))
    results = (call or trial.call)(items)
    if not isinstance(results, list):
        raise Breach(f"`{trial.method}` returned a {type(results).__name__}. Return a list.")
    if len(results) != len(items):
        raise Breach(f"`{trial.method}` gave {len(results)} results for {len(items)} items. Give one for each.")
    if fault := next(filter(None, map(trial.fault, items, results)), None):
        raise Breach(fault)
    return results


def _gists(trial: Trial, samples: Sequence[Sample]) -> list[object]:
    return list(map(trial.gist, _results(trial, samples)))


def _order(trial: Trial) -> None:
    together, alone = _gists(trial, SAMPLES), [_gists(trial, [sample])[0] for sample in SAMPLES]
    if any(result != own and result in alone for result, own in zip(together, alone, strict=True)):
        raise Breach(
            "An item got another's result. If you sort or group a batch, restore its order (narrkit.in_batches does)."
        )


def _long(trial: Trial) -> None:
    # Only a Reader has to take a text of any length. Another kind may refuse it, in words.
    with suppress(*(() if trial.call_long else (InputError,))):
        _results(trial, [LONG], trial.call_long)


def _repeats(output: Callable[[], object]) -> None:
    first = output()
    if any(output() != first for _ in range(_RUNS - 1)):
        raise Breach(f"The same input gave another output. {_SEEDED}")


def _examples(objective: Objective, samples: Sequence[Sample]) -> list[Example]:
    items = [
        Question(question, passage, str(number), str(number), (answer,))
        if objective.item_type is Question
        else Narrative(passage, f"{passage} That was long ago. Few remember it. So it goes.", str(number), str(number))
        for number, (passage, question, answer) in enumerate(samples)
    ]
    harvest = objective.prepare(items, 7)
    if not isinstance(harvest, Harvest) or not all(isinstance(one, Example) for one in harvest.examples):
        raise Breach(f"`prepare` returned {harvest!r:.60}. Return a narrkit.Harvest of narrkit.Examples.")
    if not {one.story_id for one in harvest.examples} <= {item.story_id for item in items}:
        raise Breach("An example lacks its item's story_id. Pass it on, since validation is split by story.")
    return harvest.examples


def _records(dataset: Dataset, data: Path | None) -> list[Any]:
    if data is None:
        raise Skipped("It needs a sample of the data: give --data.")
    records = list(dataset.load(data, dataset.default_split))
    if not records or not all(isinstance(record, Question | Ending | Narrative) for record in records):
        raise Breach(f"`load` gave {records!r:.60}. Yield narrkit.Questions, Endings or Narratives.")
    if repeated := [key for key, count in Counter(record.id for record in records).items() if count > 1]:
        raise Breach(f"The id '{repeated[0]}' comes more than once. Give each record its own.")
    return records
