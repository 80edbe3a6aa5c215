"""What a run's system was: its settings, the size of its model, and how many examples it was trained on."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from narrkit.models.checkpoint import TRAINING_RECORD
from narrkit.runs.folder import Run
from narrkit.runs.migration import is_imported


@dataclass(frozen=True)
class Setup:
    """Runs with equal setups differ at most in their seeds."""

    component: str
    """For another system's answers or stories, their file."""
    model: str | None
    """The main model's id. For a trained model, that of its base."""
    settings: dict[str, str]
    """All the others."""
    versions: list[Any]
    """Of its code, its weights and its training data."""
    seeds: tuple[int, ...] = field(compare=False)
    """Of its training, if it has one, and of the run."""
    parameters: int | None = field(compare=False)
    examples: int | None = field(compare=False)
    """How many different examples it had seen when training ended. None if the run is not a training's own."""

    @property
    def family(self) -> str:
        """The model's name without its last part, which is usually the size."""
        name = (self.model or "").rpartition("/")[2].removesuffix("-Instruct")
        return name.rpartition("-")[0]

    def differences(self, other: "Setup") -> set[str]:
        """The settings that both have, with other values. A run of an earlier release lacks some."""
        shared = self.settings.keys() & other.settings.keys()
        return {key for key in shared if self.settings[key] != other.settings[key]}

    def only(self, keys: Collection[str]) -> dict[str, str]:
        return {key: value for key, value in self.settings.items() if key in keys}


def setup_of(run: Run) -> Setup:
    kind, provenance = run.results["kind"], run.results["provenance"]
    config = run.settings
    settings = _flat(config.get(kind, {}), kind)
    component = settings.pop(kind, "")
    model = settings.pop(_main_model_key(settings, kind), None)
    if is_imported(config):
        component = settings.pop(f"{kind}.file")
    if "qa" in config:
        settings |= _flat(config["qa"], "qa")
    parameters = next((loaded.get("parameters") for loaded in provenance["models"] if loaded["id"] == model), None)
    versions = [provenance["plugins"], provenance.get("code")]

    record = run.path.parent / TRAINING_RECORD
    if not record.is_file():
        versions += [(loaded.get("revision"), loaded.get("adapter_revision")) for loaded in provenance["models"]]
        return Setup(component, model, settings, versions, (provenance["seed"],), parameters, examples=None)

    training = json.loads(record.read_bytes())
    seeds = (training["config"].pop("seed"), provenance["seed"])
    examples = min(training["examples"], training["steps"] * training["config"]["trainer"]["batch_size"])
    for group, own in training["config"].items():
        settings |= _flat(own, group)
    versions += [(source["data_hash"], source["config"] | {"seed": None}) for source in training.get("data", [])]
    base = settings.pop("trainer.model.id")
    return Setup(component, base, settings, versions, seeds, parameters, examples)


def _main_model_key(settings: Mapping[str, str], kind: str) -> str:
    """The key of the component's own model, or of the only model inside it."""
    keys = [key for key in settings if key.endswith(".model.id")]
    return keys[0] if len(keys) == 1 else f"{kind}.model.id"


def _flat(config: Any, key: str) -> dict[str, str]:
    """A config's values by their keys, as an override would name them."""
    if not isinstance(config, Mapping):
        return {key.removesuffix(".component"): str(config)}
    flat: dict[str, str] = {}
    for name, value in config.items():
        flat |= _flat(value, f"{key}.{name}")
    return flat
