"""The built-in objectives, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.objectives.supervised import Supervised

COMPONENTS: dict[str, type[Component]] = {
    "supervised": Supervised,
}
