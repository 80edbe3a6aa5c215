"""The built-in questioners, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.questioners.prompt import PromptQuestioner

COMPONENTS: dict[str, type[Component]] = {"prompt": PromptQuestioner}
