"""Renders the project's pages, each as one file that loads nothing."""

from functools import cache
from pathlib import Path
from typing import Any

_STYLE_FOLDER = Path(__file__).with_name("assets")


def render(template: Path, **context: Any) -> str:
    return _environment(template.parent).get_template(template.name).render(context)


@cache
def _environment(folder: Path) -> Any:
    import jinja2

    loader = jinja2.FileSystemLoader([folder, _STYLE_FOLDER])
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
