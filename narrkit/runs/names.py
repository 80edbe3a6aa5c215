"""Names systems by what differs between them. The jobs of one system get one name, whatever their seed or benchmark."""

import re
from collections.abc import Mapping, Sequence

from narrkit.config.compose import CELLS
from narrkit.config.experiments import EXPERIMENT
from narrkit.core.storage import digest
from narrkit.runs.folder import RESULTS, Run
from narrkit.runs.outcomes import NOT_RUN, Outcome
from narrkit.runs.setups import Setup, setup_of

_MAIN_KEYS = (CELLS, "reader", "generator", "questioner", "objective", "model", "model.id")
"""A name begins with these, by their values alone."""
_MAX_VALUE_LENGTH = 40

Description = Mapping[str, str]
"""The overrides that choose a system, by key."""


def names_of(outcomes: Sequence[Outcome]) -> dict[Outcome, str]:
    descriptions = _descriptions(outcomes)
    begun = [set(own.items()) for outcome, own in descriptions.items() if outcome.status != NOT_RUN]
    shared = set.intersection(*begun) if begun else set()
    distinguishing = {}
    for outcome, description in descriptions.items():
        own = {key: value for key, value in description.items() if (key, value) not in shared or key == CELLS}
        distinguishing[outcome] = own or {key: description[key] for key in _MAIN_KEYS if key in description}

    short = {outcome: _short_name(own) for outcome, own in distinguishing.items()}
    if len(set(short.values())) >= len({frozenset(own.items()) for own in descriptions.values()}):
        return short
    return {outcome: _full_name(own) for outcome, own in distinguishing.items()}


def _descriptions(outcomes: Sequence[Outcome]) -> dict[Outcome, Description]:
    """A sweep's job is described as it was typed, so a preset keeps its name. Any other is described by its config."""
    setups = {}
    for outcome in outcomes:
        if outcome.run or (RESULTS.is_in(outcome.path) and not outcome.terms):
            setups[outcome] = setup_of(Run(outcome.path))
    descriptions: dict[Outcome, Description] = {}
    for outcome in outcomes:
        twins = [other for other, setup in setups.items() if setup == setups.get(outcome)]
        terms = next((job.terms for job in (outcome, *twins) if job.terms), None)
        if terms:
            descriptions[outcome] = terms.system
        elif outcome in setups:
            descriptions[outcome] = _described(setups[outcome], list(setups.values()))
        else:
            descriptions[outcome] = {CELLS: outcome.path.name}
    return descriptions


def _described(setup: Setup, setups: Sequence[Setup]) -> Description:
    """Its component, objective and model, and each setting that varies among the runs that share those."""
    main = _main_terms(setup)
    varying = set()
    for other in setups:
        if _main_terms(other) == main:
            varying |= setup.differences(other)
    return main | setup.only(varying)


def _main_terms(setup: Setup) -> dict[str, str]:
    terms = {"reader": setup.component, "objective": setup.settings.get("objective"), "model": setup.model}
    return {key: value for key, value in terms.items() if value}


def _short_name(description: Description) -> str:
    """Such as `prompt flan-t5-base shots=3`."""
    words = [description[key].strip("'\"/").rpartition("/")[2] for key in _MAIN_KEYS if key in description]
    for key, value in description.items():
        if key not in _MAIN_KEYS and not (key == EXPERIMENT and CELLS in description):
            setting = re.sub(r"^(reader|generator|objective|trainer)\.", "", key)
            words.append(f"{setting}={_shortened(value)}")
    return " ".join(words) or "default"


def _full_name(description: Description) -> str:
    return " ".join(f"{key}={value}" for key, value in sorted(description.items())) or "default"


def _shortened(value: str) -> str:
    return value if len(value) <= _MAX_VALUE_LENGTH else f"{value[: _MAX_VALUE_LENGTH - 10]}...{digest(value)[:4]}"
