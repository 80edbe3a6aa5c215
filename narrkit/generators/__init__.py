"""The built-in generators, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.generators.prompt import PromptGenerator

COMPONENTS: dict[str, type[Component]] = {
    "prompt": PromptGenerator,
}
