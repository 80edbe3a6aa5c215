"""Loads components from a Python file that belongs to no package."""

import dataclasses
import inspect
import re
import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from narrkit.core.errors import InputError, first_line
from narrkit.core.interfaces import Component


def import_file(file: Path) -> ModuleType:
    """Import a file under its own name. Its folder goes on the path, for its neighbours and for worker processes."""
    spec = spec_from_file_location(file.stem, file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise InputError(f"There is no Python file {file}. Check the path.")
    if "." in file.stem or _is_name_taken(file):
        raise InputError(f"{file} has a dot in its name, or the name of another module. Rename it.")
    sys.path.append(str(file.parent))
    module = sys.modules[file.stem] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[file.stem]
        raise InputError(f"{file} failed: {type(error).__name__}: {first_line(error)}. --debug shows where.") from error
    return module


def _is_name_taken(file: Path) -> bool:
    namesake = find_spec(file.stem)
    return namesake is not None and Path(str(namesake.origin)).resolve() != file


def components_in(module: ModuleType) -> dict[str, type[Component]]:
    """The components that a module defines, each named after its class: LastSentence is last-sentence."""
    found = {}
    for name, cls in inspect.getmembers(module, inspect.isclass):
        if not issubclass(cls, Component) or cls.__module__ != module.__name__:
            continue
        if not inspect.isabstract(cls):
            key = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", name).lower()
            found[key] = cls if dataclasses.is_dataclass(cls) else dataclasses.dataclass(cls)
        elif not cls.__subclasses__():  # or else it is the base of the file's other classes
            raise InputError(f"{name} in {module.__file__} lacks the method `{min(cls.__abstractmethods__)}`. Add it.")
    return found
