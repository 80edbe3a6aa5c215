"""Has Hydra load a command's defaults, a component or a preset, as plain data in which nothing is interpolated."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import lru_cache
from typing import cast

import yaml
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from narrkit.config.hydra_internals import new_loader, overridden_groups
from narrkit.config.schema import Config, node_for
from narrkit.core.errors import InputError, first_line, unknown
from narrkit.core.progress import log
from narrkit.registry.entries import installed

_LAUNCHER_PACKAGES = {
    "joblib": "'narrkit[joblib]'",
    "submitit": "'narrkit[submitit]'",
    "ray": "hydra-ray-launcher",
    "rq": "hydra-rq-launcher",
}

_stored: dict[tuple[str, str], type] = {}


class NothingToChooseError(InputError):
    """A component was chosen for a command that has none of its kind."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"This command has no {kind} to choose. `narrkit config` shows what it has.")
        self.kind = kind


def load_command(command: str, overrides: Sequence[str]) -> Config:
    """A command's config, with overrides in Hydra's own grammar."""
    return _load(primary_config(command), overrides)


def load_choice(kind: str, name: str) -> Config:
    """The config of one component or preset."""
    source = installed().find(kind, name).source
    if isinstance(source, type):
        node = node_for(name, source)
        if node.pop("defaults") == ["_self_"]:  # it has no slot to fill, so Hydra would only take time
            return {name: node} if kind == "evaluator" else node
    return _load("component", [f"+{kind}={name}"])[kind]


def chosen_kinds(command: str, overrides: Sequence[str]) -> set[str]:
    """The kinds for which the overrides, or an experiment among them, replace the command's default."""
    with readable_errors():
        return overridden_groups(config_loader(), primary_config(command), list(overrides))


def primary_config(command: str) -> str:
    """The name of the config that joins a command's defaults with the top-level shortcuts."""
    name = f"narrkit-{command}"
    ConfigStore.instance().store(name, {"defaults": [command, "shortcuts", "_self_"]})
    return name


def config_loader() -> ConfigLoader:
    """A loader that knows every component and preset of the registry."""
    registry = installed()
    for entry in registry:
        if isinstance(entry.source, type) and _stored.get((entry.kind, entry.name)) is not entry.source:
            _store(entry.kind, entry.name, entry.source)
    plugin_dirs = [folder for folder in registry.config_dirs if folder not in registry.user_dirs]
    # The user's come last, since their repository may have an eval.yaml or train.yaml for another program.
    return new_loader([*reversed(plugin_dirs), *registry.user_dirs])


@contextmanager
def readable_errors() -> Iterator[None]:
    """Turn the errors of Hydra and the libraries under it into InputErrors."""
    try:
        yield
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        raise InputError(f"A preset is not valid YAML in UTF-8: {' '.join(str(error).split())}.") from error
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        unused = re.search(r"Could not override '(\w+)'\. No match", str(error))
        if unused:
            raise NothingToChooseError(unused[1]) from None
        launcher = re.search(r"Could not find 'hydra/launcher/([^']*)'", str(error))
        if launcher:
            raise _missing_launcher(launcher[1]) from None
        raise InputError(f"The settings cannot be composed: {first_line(error)}.") from error


def _missing_launcher(name: str) -> InputError:
    known = config_loader().get_group_options("hydra/launcher")
    family = name.partition("_")[0]
    if family in _LAUNCHER_PACKAGES and not any(other.startswith(family) for other in known):
        return InputError(f"The {family} launcher is not installed. Run `pip install {_LAUNCHER_PACKAGES[family]}`.")
    others = "Another comes with a Hydra plugin: `pip install 'narrkit[joblib,submitit]'` has those two."
    return InputError(f"{unknown('launcher', name, known)} {others}")


def _load(name: str, overrides: Sequence[str]) -> Config:
    if installed().user_dirs:  # one may be a whole repository, too large to check for changes
        return _composed.__wrapped__(name, tuple(overrides), None)
    return deepcopy(_composed(name, tuple(overrides), _state_of_registry()))


def _state_of_registry() -> Hashable:
    """All that Hydra reads: the components' classes, and the content of each config folder."""
    registry = installed()
    classes = tuple((entry.kind, entry.name, entry.source) for entry in registry if isinstance(entry.source, type))
    files = [file for folder in registry.config_dirs for file in folder.rglob("*.yaml") if file.is_file()]
    return classes, tuple((file.absolute(), file.read_bytes()) for file in files)


@lru_cache(maxsize=256)
def _composed(name: str, overrides: tuple[str, ...], state_of_registry: Hashable) -> Config:
    """Hydra takes a fifth of a second, and a sweep composes each job several times."""
    with readable_errors():
        composed = config_loader().load_configuration(name, list(overrides), RunMode.RUN, from_shell=False)
    return cast(Config, OmegaConf.to_container(composed, resolve=False))


def _store(kind: str, name: str, cls: type) -> None:
    _stored[kind, name] = cls
    # A job has several evaluators, each under its own name.
    package = f"{kind}.{name}" if kind == "evaluator" else None
    try:
        ConfigStore.instance().store(name, node_for(name, cls), kind, package)
    except Exception as error:  # one plugin's mistake must not stop the commands that do not use it
        log.warning("%s=%s has a default that YAML cannot hold: %s.", kind, name, first_line(error))
