"""Renders the parts of the page that hold a story's text, which is escaped."""

from pathlib import Path
from typing import Any

import jinja2

ASSETS = Path(__file__).with_name("assets")

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)


def view(name: str, *arguments: Any) -> str:
    """The HTML of a macro in views.html."""
    return str(getattr(_ENVIRONMENT.get_template("views.html").module, name)(*arguments))
