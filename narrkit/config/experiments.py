"""Reads an experiment: a preset for a whole command, which may stand for several jobs."""

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from narrkit.config.compose import CELLS
from narrkit.config.loading import NothingToChooseError, chosen_kinds, load_command
from narrkit.config.overrides import key_of
from narrkit.config.schema import Config
from narrkit.core.errors import InputError, unknown
from narrkit.core.progress import log
from narrkit.registry.entries import installed

EXPERIMENT = "experiment"
NO_CELL = f"{CELLS}=null"
"""The override for an experiment's shared settings alone."""
EVALUATED_KINDS = ("generator", "questioner")
"""What `eval` scores in place of a reader, each with the config `eval-KIND`."""
EVALUATIONS = ("eval", "eval-generator")
"""The configs in which a dataset may choose the evaluators."""


@dataclass(frozen=True)
class Experiment:
    """What an experiment holds besides settings. The one with no name stands for no experiment."""

    command: str
    """The config that it applies to: `eval-generator` if it is run by `eval` and has a generator, and so on."""
    name: str = ""
    cells: dict[str, list[str]] = field(default_factory=dict)
    """Each job's own overrides, by the job's name."""
    axes: list[str] = field(default_factory=list)
    """Its `hydra.sweeper.params`, as overrides such as `seed=1,2`."""
    sets_evaluators: bool = False

    @property
    def hydra_choice(self) -> list[str]:
        """The override that has Hydra apply it after the command's defaults, if there is an experiment."""
        return [f"+{EXPERIMENT}={self.name}"] if self.name else []

    def overrides_of(self, cell: str, given: Sequence[str]) -> list[str]:
        """What a cell adds to the user's overrides."""
        if cell not in self.cells:
            raise unknown("cell", cell, self.cells)
        given_keys = set(map(key_of, given))
        replaced = set(map(key_of, self.replacing(given)))
        own = [override for override in self.cells[cell] if key_of(override) not in replaced]
        for override in own:
            if key_of(override) in given_keys:
                log.warning("The cell %s keeps its own %s.", cell, override)
        return own

    def replacing(self, given: Sequence[str]) -> list[str]:
        """The user's overrides of a key that every cell sets. They win, or they would have no effect at all."""
        keys_by_cell = [set(map(key_of, overrides)) for overrides in self.cells.values()]
        shared_keys = set.intersection(*keys_by_cell) if keys_by_cell else set()
        return [override for override in given if key_of(override) in shared_keys]

    def for_one_job(self, given: Sequence[str]) -> list[str]:
        """The user's overrides with those of the cell that they choose. They must leave only one job."""
        cell = last_value(given, CELLS)
        settings = [override for override in given if key_of(override) not in (CELLS, EXPERIMENT)]
        if cell == "null":
            return settings
        if self.cells and (cell is None or "," in cell):
            names = ", ".join(self.cells)
            raise InputError(f"This experiment has several cells. Add -m, or cells=NAME for one of: {names}.")
        own = self.overrides_of(cell.strip("[]"), settings) if cell else []
        return [*settings, *own]

    def open_axes(self, given: Sequence[str]) -> list[str]:
        """The axes that the user's overrides do not replace."""
        given_keys = set(map(key_of, given))
        return [axis for axis in self.axes if key_of(axis) not in given_keys]


def experiment_in(command: str, overrides: Sequence[str]) -> Experiment:
    """The experiment that the overrides choose, as `experiment=NAME` or `+experiment=NAME`."""
    name = last_value(overrides, EXPERIMENT)
    if name is None or name == "null":
        return Experiment(command)
    if "," in name:
        raise InputError(f"experiment={name} names several. Choose one, or add -m to run each.")
    entry = installed().find(EXPERIMENT, name)
    _require_global(Path(str(entry.source)))
    try:
        return _read(command, name)
    except NothingToChooseError as error:
        if command == "eval" and error.kind in EVALUATED_KINDS:
            return _read(f"eval-{error.kind}", name)
        raise InputError(
            f"experiment={name} chooses the {error.kind}, and this command has none. Run it with the command that it "
            "was written for."
        ) from None


def with_experiment_typed(
    overrides: Sequence[str], keywords: Mapping[str, object]
) -> tuple[list[str], dict[str, object]]:
    """The overrides and the keywords, with `experiment` and `cells` moved from the keywords to the overrides."""
    typed, others = list(overrides), dict(keywords)
    for key in (EXPERIMENT, CELLS):
        names = others.pop(key, None)
        if names:
            typed.append(f"{key}={','.join(names) if isinstance(names, list | tuple) else names}")
    return typed, others


def last_value(overrides: Sequence[str], key: str) -> str | None:
    """The text after `key=` in the last override of that key."""
    values = [override.partition("=")[2] for override in overrides if key_of(override) == key]
    return values[-1] if values else None


def _require_global(file: Path) -> None:
    content = file.read_bytes()
    if content.startswith(codecs.BOM_UTF8):
        raise InputError(f"{file} starts with a byte order mark, which Hydra cannot read past. Save it without one.")
    if not re.search(rb"^\s*#\s*@package\s+_global_", content, re.MULTILINE):
        raise InputError(f"{file} lacks the line `# @package _global_`. Put it at the top.")


def _read(command: str, name: str) -> Experiment:
    choice = [f"+{EXPERIMENT}={name}"]
    config = load_command(command, choice)
    params = config["hydra"]["sweeper"].get("params") or {}
    axes = [f"{key}={_as_text(values)}" for key, values in params.items()]
    return Experiment(command, name, _cells(config, name), axes, _sets_evaluators(command, choice, config))


def _cells(config: Config, name: str) -> dict[str, list[str]]:
    cells = config.get(CELLS) or {}
    if not isinstance(cells, dict) or not all(map(_is_list_of_overrides, cells.values())):
        raise InputError(
            f"The cells of experiment={name} must each be a list of overrides, as in `small: [model=t5-small]`."
        )
    return {str(cell): overrides or [] for cell, overrides in cells.items()}


def _is_list_of_overrides(value: Any) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(item, str) for item in value))


def _as_text(value: Any) -> str:
    return "null" if value is None else str(value)


def _sets_evaluators(command: str, choice: list[str], config: Config) -> bool:
    if command not in EVALUATIONS:
        return False
    is_chosen = "evaluator" in chosen_kinds(command, choice) - chosen_kinds(command, [])  # a plugin may choose too
    return is_chosen or config.get("evaluator") != load_command(command, []).get("evaluator")
