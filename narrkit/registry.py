"""Finds the components and presets that installed plugins offer."""

import dataclasses
import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

import pluggy

from narrkit.errors import InputError, first_line, unknown
from narrkit.interfaces import Component
from narrkit.progress import log

hookimpl = pluggy.HookimplMarker("narrkit")
_hookspec = pluggy.HookspecMarker("narrkit")


class Hooks:
    """What a module in the entry-point group `narrkit` may define, each marked with `@narrkit.hookimpl`."""

    @_hookspec
    def narrkit_components(self) -> dict[str, type[Component]]:
        """The plugin's components by name. Write "kind/name" to use one name for two kinds."""
        raise NotImplementedError

    @_hookspec
    def narrkit_config_dir(self) -> Path:
        """A folder of presets, each at `<kind>/<name>.yaml`."""
        raise NotImplementedError


@dataclass(frozen=True)
class Entry:
    """A name that an override can choose: a component's class or a preset's file."""

    kind: str
    name: str
    plugin: str
    version: str
    source: type[Component] | Path

    @property
    def summary(self) -> str:
        """The first line of the docstring, or of the comment that opens the preset."""
        if isinstance(self.source, Path):
            comment = re.match(r"(?:# @package.*\n)?# (.*)", self.source.read_text(encoding="utf-8"))
            return comment[1] if comment else ""
        return (inspect.getdoc(self.source) or "").partition("\n")[0]


class Registry:
    """Every entry, by kind and name."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("narrkit")
        self._manager.add_hookspecs(Hooks)
        self._claims: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self.config_dirs: list[Path] = []

    def add(self, plugin: object, name: str, version: str) -> None:
        """Take in everything that a plugin offers, or nothing if any of it is malformed."""
        self._manager.register(plugin)
        others = [other for other in self._manager.get_plugins() if other is not plugin]
        offers = self._manager.subset_hook_caller("narrkit_components", others)()
        folders = [Path(folder) for folder in self._manager.subset_hook_caller("narrkit_config_dir", others)()]
        found = [_component_entry(key, cls, name, version) for offer in offers for key, cls in offer.items()]
        presets = [file for folder in folders for file in sorted(folder.glob("*/*.yaml"))]
        found += [Entry(file.parent.name, file.stem, name, version, file) for file in presets]
        self.config_dirs += folders
        for entry in found:
            self._claims[entry.kind, entry.name].append(entry)

    def __iter__(self) -> Iterator[Entry]:
        return (entry for key in sorted(self._claims) for entry in self._claims[key])

    def names(self, kind: str) -> set[str]:
        return {name for claimed_kind, name in self._claims if claimed_kind == kind}

    def find(self, kind: str, name: str) -> Entry:
        claims = self._claims.get((kind, name))
        if not claims:
            raise unknown(kind, name, self.names(kind))
        if len(claims) > 1:
            plugins = " and ".join(entry.plugin for entry in claims)
            raise InputError(f"The {kind} '{name}' is claimed by {plugins}. Uninstall one, or rename its {kind}.")
        return claims[0]

    def adapter_folder(self, name: str) -> Path | None:
        """The adapter of that name that a plugin ships, at `adapter/<name>/` among its presets."""
        folders = (folder for presets in self.config_dirs for folder in presets.glob("adapter/*/"))
        return next((folder for folder in folders if folder.name == name), None)

    def entry_of(self, component: object) -> Entry | None:
        """The entry of a component's class, if a plugin offers it."""
        return next((entry for entry in self if entry.source is type(component)), None)


def _component_entry(key: str, cls: type[Component], plugin: str, version: str) -> Entry:
    if not (isinstance(cls, type) and issubclass(cls, Component) and dataclasses.is_dataclass(cls)):
        raise TypeError(f"'{key}' must be a dataclass that subclasses a kind, such as narrkit.Reader")
    return Entry(cls.KIND, key.rpartition("/")[2], plugin, version, cls)


@cache
def installed() -> Registry:
    """The registry of the installed plugins. One that is broken costs a warning and nothing else."""
    registry = Registry()
    for point in entry_points(group="narrkit"):
        try:
            registry.add(point.load(), point.name, point.dist.version if point.dist else "unknown")
        except Exception as error:
            log.warning("The plugin '%s' was skipped because it failed to load: %s.", point.name, first_line(error))
    return registry
