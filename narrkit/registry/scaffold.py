"""Writes a new plugin's package, with a component that already works."""

import re
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from narrkit.core.errors import InputError, unknown
from narrkit.registry.entries import installed

_NAME = re.compile(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*")
_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off", "nan", "inf"}


def new_plugin(name: str, kind: str) -> Path:
    """Write the installable package `narrkit-NAME` in the working folder, and return its folder."""
    templates = Environment(
        loader=FileSystemLoader([folder / "scaffold" for folder in installed().config_dirs]),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    _check_choice(name, kind, templates)
    folder = Path(f"narrkit-{name}")
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name, or move it away.")

    module = f"narrkit_{name.replace('-', '_')}"
    class_name = re.sub("[-_]", "", name.title()).removesuffix(kind.title()) + kind.title()
    fields = {"name": name, "kind": kind, "module": module, "cls": class_name, "version": version("narrkit")}
    component = templates.get_template(f"{kind}.py.jinja").make_module(fields)
    fields["component"] = str(component).strip()
    fields["setting"] = vars(component)["setting"]
    template_by_path = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}/__init__.py": "module.py",
        f"{module}/conf/{kind}/{name}-preset.yaml": "preset.yaml",
        f"tests/test_{module}.py": "test.py",
    }
    for path, template in template_by_path.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(templates.get_template(f"package/{template}.jinja").render(fields), encoding="utf-8")
    return folder


def _check_choice(name: str, kind: str, templates: Environment) -> None:
    kinds = [file.removesuffix(".py.jinja") for file in templates.list_templates() if "/" not in file]
    if kind not in kinds:
        raise unknown("kind", kind, kinds)
    if not _NAME.fullmatch(name) or name in _YAML_WORDS:
        raise InputError(f"'{name}' cannot name a plugin. Use small letters, digits and hyphens, such as my-{kind}.")
    if name in installed().names(kind) or any(entry.plugin == name for entry in installed()):
        raise InputError(f"There is a {kind} or plugin named {name} already. Choose another name.")
