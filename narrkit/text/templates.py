"""Prompt templates with `{name}` fields."""

import re
from collections.abc import Collection

from narrkit.core.errors import InputError, unknown

QA_TEMPLATE = "{passage}\n\nAnswer this question based on the story: {question}"
"""Asks for an answer in the words that suit Flan-T5."""

_FIELD = re.compile(r"\{(\w+)\}")


def check_template(template: str, required: Collection[str], optional: Collection[str] = ()) -> None:
    """Raise InputError unless the template has every required field and no unknown one."""
    used = set(_FIELD.findall(template))
    allowed = {*required, *optional}
    if not used <= allowed:
        raise unknown("template field", min(used - allowed), allowed)
    missing = set(required) - used
    if missing:
        raise InputError(f"The template has no {{{min(missing)}}}. Put it where that text should go.")


def fill(template: str, **texts: object) -> str:
    """The template with its fields filled in. A typed `\\n` is a line break; what is filled in stays as it is."""
    return _FIELD.sub(lambda match: str(texts[match[1]]), template.replace("\\n", "\n"))
