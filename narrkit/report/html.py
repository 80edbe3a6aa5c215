"""Renders the project's pages, each as one file that loads nothing."""

import math
from functools import cache
from pathlib import Path
from typing import Any

_SHARED_ASSETS = Path(__file__).with_name("assets")


def render(template: Path, **context: Any) -> str:
    return _environment(template.parent).get_template(template.name).render(context)


def figure(score: float) -> str:
    """A score as a page shows it, also one that is no finite number."""
    if math.isnan(score):
        return "NaN"
    return f"{score:.2f}".replace("inf", "∞").replace("-", "−")


@cache
def _environment(folder: Path) -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _SHARED_ASSETS]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = figure
    # A browser refuses JSON with NaN in it, and the page would be empty.
    environment.policies["json.dumps_kwargs"] = {"allow_nan": False, "ensure_ascii": False, "separators": (",", ":")}
    return environment
