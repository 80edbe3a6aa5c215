"""The built-in objectives, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.objectives.question_generation import QuestionGeneration
from narrkit.objectives.supervised import Supervised

COMPONENTS: dict[str, type[Component]] = {
    "question-generation": QuestionGeneration,
    "supervised": Supervised,
}
