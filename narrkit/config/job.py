"""The components of one command, from the arguments that the command line and the Python API share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import NonNegativeInt

from narrkit.config.build import as_overrides, build, describe, parts, validate
from narrkit.config.compose import MODEL_SHORTCUTS, compose
from narrkit.config.schema import Config
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Component, Evaluator

CELLS = "cells"
"""The key under which an experiment names its jobs, each with its overrides."""

# The component whose model `model=`, `backend=`, `precision=` and `adapter=` change.
_MAIN = {
    "ask": "reader",
    "eval": "reader",
    "generate": "generator",
    "eval-generator": "generator",
    "prepare": "objective",
    "train": "trainer",
}


@dataclass(frozen=True)
class Job:
    """What a command works with, by kind."""

    components: Mapping[str, Any]
    evaluators: Mapping[str, Evaluator]
    seed: int

    @classmethod
    def compose(cls, command: str, overrides: Sequence[str], settings: Mapping[str, object]) -> "Job":
        """Apply overrides and keyword settings to a command's defaults. A setting may be a ready component."""
        ready = {key: value for key, value in settings.items() if isinstance(value, Component)}
        overrides = [*overrides, *as_overrides({key: settings[key] for key in settings if key not in ready})]
        keys = {override.lstrip("+").partition("=")[0].partition(".")[0] for override in overrides}
        if command == "eval" and "generator" in {*keys, *ready}:
            command = "eval-generator"
        main = _MAIN[command]
        if clash := keys & {*ready, *(MODEL_SHORTCUTS if main in ready else ())}:
            raise InputError(f"{min(clash)} cannot change a component that is already built. Set it on the component.")
        job = cls.from_config(compose(command, overrides, main), ready)
        if "objective" in job.components and "dataset" not in job.components:
            dataset = f"dataset={job.components['objective'].default_dataset}"
            return cls.from_config(compose(command, [dataset, *overrides], main), ready)
        return job

    @classmethod
    def from_config(cls, config: Config, ready: Mapping[str, Any]) -> "Job":
        """Build a composed or saved config, with the `ready` components in place of the config's."""
        nodes = {key: node for key, node in config.items() if key not in {"seed", "evaluator", CELLS, *ready}}
        components = {key: build(key, node, key) for key, node in nodes.items()} | dict(ready)
        if evaluator := components.pop("evaluator", None):
            evaluators = {describe(evaluator)["component"]: evaluator}
        else:
            chosen = config.get("evaluator") or {}
            evaluators = {name: build("evaluator", node, f"evaluator.{name}") for name, node in chosen.items()}
        return cls(components, evaluators, validate(NonNegativeInt, config.get("seed", 0), "seed"))

    def config(self) -> Config:
        """The config that builds this job again."""
        config: Config = {kind: describe(component) for kind, component in self.components.items()}
        if self.evaluators:
            config["evaluator"] = {name: describe(evaluator) for name, evaluator in self.evaluators.items()}
        return config | {"seed": self.seed}

    def parts(self) -> list[Any]:
        """Every component and model of the job, the nested ones too."""
        return [part for top in (*self.components.values(), *self.evaluators.values()) for part in parts(top)]


def cells_of(overrides: Sequence[str]) -> dict[str, list[str]]:
    """The jobs of the experiment that the overrides choose, if it has several."""
    chosen = [override for override in overrides if override.startswith("experiment=")]
    return compose("train", chosen, "trainer").get(CELLS, {}) if chosen else {}


def with_later_settings(saved: Config) -> Config:
    """A saved config, with the defaults of any settings that narrkit has gained since it was saved."""
    try:
        return Job.from_config(saved, {}).config()
    except InputError:  # it names a component that only the program that saved it could build
        return saved
