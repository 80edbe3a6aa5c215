"""The built-in evaluators, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.evaluators.exact_match import ExactMatch
from narrkit.evaluators.rouge import Rouge

COMPONENTS: dict[str, type[Component]] = {
    "exact-match": ExactMatch,
    "rouge": Rouge,
}
