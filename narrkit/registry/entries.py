"""Finds the components and presets that installed plugins offer."""

import dataclasses
import inspect
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import TypeVar

import pluggy

from narrkit.core.errors import InputError, first_line, unknown
from narrkit.core.interfaces import Component
from narrkit.core.progress import log
from narrkit.core.storage import digest
from narrkit.registry.plugin_files import components_in, import_file

C = TypeVar("C", bound=Component)

FILE_VERSION = "file-"
"""What the version of a plugin that is one local file opens with. The rest is the file's hash."""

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
    package: str = ""
    """The distribution that installed it, if one did."""

    @property
    def origin(self) -> str:
        return f"{self.plugin} (from {self.package})" if self.package else self.plugin

    @property
    def summary(self) -> str:
        """The first line of the docstring, or of the comment that opens the preset."""
        if isinstance(self.source, Path):
            comment = re.match(r"(?:# @package.*\n)?# (.*)", self.source.read_text(encoding="utf-8"))
            return comment[1] if comment else ""
        return summary_of(self.source)


def summary_of(cls: type) -> str:
    return (inspect.getdoc(cls) or "").partition("\n")[0]


class Registry:
    """Every entry, by kind and name."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("narrkit")
        self._manager.add_hookspecs(Hooks)
        self._claims: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._files: set[Path] = set()
        self.config_dirs: list[Path] = []

    def add(self, plugin: object, name: str, version: str, package: str = "") -> None:
        """Take in everything that a plugin offers, or nothing if any of it is malformed."""
        self._manager.register(plugin)
        others = [other for other in self._manager.get_plugins() if other is not plugin]
        offers = self._manager.subset_hook_caller("narrkit_components", others)()
        folders = [Path(folder) for folder in self._manager.subset_hook_caller("narrkit_config_dir", others)()]
        found = [_component_entry(key, cls, name, version, package) for offer in offers for key, cls in offer.items()]
        presets = [file for folder in folders for file in sorted(folder.glob("*/*.yaml"))]
        found += [Entry(file.parent.name, file.stem, name, version, file, package) for file in presets]
        self.config_dirs += folders
        for entry in found:
            self._claims[entry.kind, entry.name].append(entry)

    def add_class(self, cls: type[Component], name: str, plugin: str, version: str) -> None:
        """A class that is defined again, as in a notebook, takes the place of its earlier self."""
        entry = _component_entry(name, cls, plugin, version)
        claims = self._claims[entry.kind, entry.name]
        claims[:] = [*(claim for claim in claims if claim.plugin != plugin), entry]

    def add_file(self, file: Path) -> str:
        """Run a Python file, take in the components that it defines, and return its name as a plugin."""
        if (file := file.expanduser().resolve()) not in self._files:
            module, version = import_file(file), f"{FILE_VERSION}{digest(file.read_bytes().hex())[:8]}"
            if hasattr(module, "narrkit_components"):
                self.add(module, file.name, version)
            else:
                for name, cls in components_in(module).items():
                    self.add_class(cls, name, file.name, version)
            self._files.add(file)
        return file.name

    def resolve(self, kind: str, name: str) -> str:
        """The name that an override stands for: itself, or for `FILE.py` or `FILE.py:Class`, that component's."""
        if not (match := re.fullmatch(r"(.+\.py)(?::([\w-]+))?", name)):
            return self.find(kind, name).name
        plugin = self.add_file(Path(match[1]))
        entries = [entry for entry in self if (entry.plugin, entry.kind) == (plugin, kind)]
        own = {entry.source.__name__: entry.name for entry in entries if isinstance(entry.source, type)}
        chosen = [own[cls] for cls in own if match[2] in (None, cls, own[cls])]
        if len(chosen) != 1:
            raise InputError(f"Name one {kind} of {match[1]}, as {match[1]}:CLASS. It has: {', '.join(own) or 'none'}.")
        return self.find(kind, chosen[0]).name

    def __iter__(self) -> Iterator[Entry]:
        return (entry for key in sorted(self._claims) for entry in self._claims[key])

    def names(self, kind: str) -> set[str]:
        return {name for claimed_kind, name in self._claims if claimed_kind == kind}

    def find(self, kind: str, name: str) -> Entry:
        claims = self._claims.get((kind, name))
        if not claims:
            raise unknown(kind, name, self.names(kind))
        if len(claims) > 1:
            plugins = " and ".join(entry.origin for entry in claims)
            raise InputError(f"The {kind} '{name}' is claimed by {plugins}. Uninstall one, or rename its {kind}.")
        return claims[0]

    def adapter_folder(self, name: str) -> Path | None:
        """The adapter of that name that a plugin ships, at `adapter/<name>/` among its presets."""
        folders = (folder for presets in self.config_dirs for folder in presets.glob("adapter/*/"))
        return next((folder for folder in folders if folder.name == name), None)

    def entry_of(self, component: object) -> Entry | None:
        """The entry of a component's class, if a plugin offers it."""
        return next((entry for entry in self if entry.source is type(component)), None)


def _component_entry(key: str, cls: type[Component], plugin: str, version: str, package: str = "") -> Entry:
    if not (isinstance(cls, type) and issubclass(cls, Component) and dataclasses.is_dataclass(cls)):
        raise TypeError(f"'{key}' must be a dataclass that subclasses a kind, such as narrkit.Reader")
    return Entry(cls.KIND, key.rpartition("/")[2], plugin, version, cls, package)


@cache
def installed() -> Registry:
    """The registry of the installed plugins. One that is broken costs a warning and nothing else."""
    registry = Registry()
    for point in entry_points(group="narrkit"):
        try:
            version, package = (point.dist.version, point.dist.name) if point.dist else ("unknown", "")
            registry.add(point.load(), point.name, version, package)
        except (Exception, SystemExit) as error:
            log.warning("The plugin '%s' was skipped because it failed to load: %s.", point.name, first_line(error))
    for file in filter(None, os.environ.get("NARRKIT_PLUGINS", "").split(os.pathsep)):
        registry.add_file(Path(file))
    return registry


def register(name: str) -> Callable[[type[C]], type[C]]:
    """A decorator that lets overrides choose a class by name in this process, with no packaging."""

    def add(cls: type[C]) -> type[C]:
        installed().add_class(cls, name, cls.__module__, "unknown")
        return cls

    return add
