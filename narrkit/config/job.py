"""The components of one command, from the arguments that the command line and the Python API share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from pydantic import NonNegativeInt

from narrkit.config.build import build, describe, parts, validate
from narrkit.config.compose import CELLS, choose_evaluators, compose
from narrkit.config.experiments import (
    EVALUATED_KINDS,
    EVALUATIONS,
    Experiment,
    experiment_in,
    last_value,
    with_experiment_typed,
)
from narrkit.config.overrides import (
    SHORTCUTS,
    is_for_launcher,
    is_hydra_form,
    key_of,
    read_overrides,
)
from narrkit.config.schema import Config
from narrkit.core.errors import InputError, unknown
from narrkit.core.interfaces import Evaluator, LoadSplit, Reader
from narrkit.registry.entries import installed

CONFIG_DIR = "config_dir"
"""The keyword that does what `--config-dir` does."""

FOR_EVALUATION = "eval."
"""The prefix of the overrides for the evaluation after training."""

# The component whose model the shortcuts change.
_MAIN = {
    "ask": "reader",
    "eval": "reader",
    "generate": "generator",
    "eval-generator": "generator",
    "eval-questioner": "questioner",
    "quiz": "questioner",
    "judge": "judge",
    "prepare": "objective",
    "train": "trainer",
}


@dataclass(frozen=True)
class Job:
    """What a command works with, by kind."""

    components: Mapping[str, Any]
    evaluators: Mapping[str, Evaluator]
    seed: int
    names_evaluators: bool = True
    """Whether the user chose or set the evaluators. If not, the dataset may choose them."""
    load_split: LoadSplit | None = None
    """How its readers get the dataset's other splits, if it has a dataset of questions."""

    @classmethod
    def compose(cls, command: str, overrides: Sequence[str], settings: Mapping[str, object]) -> "Job":
        """Apply overrides and keyword settings to a command's defaults. A setting may be a built component."""
        typed, keywords = with_experiment_typed(overrides, settings)
        with installed().including(keywords.pop(CONFIG_DIR, None)):
            experiment = experiment_in(command, typed)
            return cls._compose(experiment, _one_job(experiment, typed, keywords), keywords)

    @classmethod
    def _compose(cls, experiment: Experiment, typed: Sequence[str], keywords: Mapping[str, object]) -> "Job":
        hydra_forms = list(filter(is_hydra_form, typed))
        overrides = read_overrides(typed, keywords)
        keys = [*map(key_of, typed), *keywords]
        top_keys = {key.partition(".")[0] for key in keys}
        command = experiment.command
        for kind in EVALUATED_KINDS:
            if command == "eval" and kind in top_keys:
                command = f"eval-{kind}"
        main = _MAIN[command]

        hydra_keys = {key_of(form).partition(".")[0] for form in hydra_forms}
        chooses_evaluators = experiment.sets_evaluators or "evaluator" in {*keys, *hydra_keys}
        dataset_evaluators = command in EVALUATIONS and not chooses_evaluators
        config = compose(command, main, [*experiment.hydra_choice, *hydra_forms], overrides, dataset_evaluators)
        job = cls.from_config(config, {})
        return replace(job, names_evaluators=chooses_evaluators or "evaluator" in top_keys)

    @classmethod
    def from_config(cls, config: Config, ready: Mapping[str, Any]) -> "Job":
        """Build a composed or saved config, with the `ready` components in place of the config's."""
        nodes = {**config, **ready}
        seed = validate(NonNegativeInt, nodes.pop("seed", 0), "seed")
        evaluators = _build_evaluators(nodes.pop("evaluator", None) or {})
        components = {}
        for kind, node in nodes.items():
            if not installed().names(kind) and kind not in ready:
                raise unknown("setting", kind, {*nodes, *SHORTCUTS, "seed"} - {kind})
            components[kind] = build(kind, node, kind)
        return cls(components, evaluators, seed)

    def with_default_evaluators(self, names: Sequence[str]) -> "Job":
        """This job with those evaluators, unless there are none or the user has chosen their own."""
        if self.names_evaluators or not names:
            return self
        return replace(self, evaluators=_build_evaluators(choose_evaluators(names)))

    def config(self) -> Config:
        """The config that builds this job again, in the same precisions on any machine."""
        config: Config = {kind: describe(component, resolved=True) for kind, component in self.components.items()}
        if self.evaluators:
            config["evaluator"] = {
                name: describe(evaluator, resolved=True) for name, evaluator in self.evaluators.items()
            }
        config["seed"] = self.seed
        return config

    def versions(self) -> dict[str, str]:
        """The version of narrkit, and of each plugin that the job has a component of."""
        versions = {"narrkit": version("narrkit")}
        for part in self.parts():
            entry = installed().entry_of(part)
            if entry:
                versions[entry.plugin] = entry.version
        return versions

    def set_up_readers(self) -> None:
        """Give each reader the seed, also one that is inside another component."""
        for part in self.parts():
            if isinstance(part, Reader) and callable(part.set_up):  # a plugin may have a setting of that name
                part.set_up(self.seed, self.load_split)

    def parts(self) -> list[Any]:
        """Every component and model of the job, the nested ones too."""
        found: list[Any] = []
        for component in (*self.components.values(), *self.evaluators.values()):
            found += parts(component)
        return found


def _one_job(experiment: Experiment, typed: Sequence[str], keywords: Mapping[str, object]) -> list[str]:
    """The overrides with their cell's, once it is clear that they ask for no sweep."""
    if any(map(is_for_launcher, typed)):
        raise InputError("A launcher runs the jobs of a sweep. Add -m, or leave out Hydra's own settings.")
    overrides = experiment.for_one_job(typed)
    open_axes = experiment.open_axes([*overrides, *keywords])
    if open_axes and last_value(typed, CELLS) != "null":
        raise InputError(f"This experiment sweeps over {open_axes[0]}. Add -m, or give {key_of(open_axes[0])} a value.")
    if experiment.command == "train":  # a cell may also have settings for the evaluation that follows
        return [override for override in overrides if override in typed or not override.startswith(FOR_EVALUATION)]
    return overrides


def _build_evaluators(nodes: Any) -> dict[str, Evaluator]:
    if not isinstance(nodes, dict):
        raise InputError(f"evaluator must hold each evaluator's settings under its name, not {nodes!r}.")
    return {name: build("evaluator", node, f"evaluator.{name}") for name, node in nodes.items()}
