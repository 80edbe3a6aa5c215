"""The built-in datasets, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.datasets.fairytaleqa import FairytaleQA
from narrkit.datasets.literaryqa import LiteraryQA
from narrkit.datasets.narrativeqa import NarrativeQA
from narrkit.datasets.pairs import NarraSum, Pairs, Squality
from narrkit.datasets.table import Endings, Table
from narrkit.datasets.texts import Texts

COMPONENTS: dict[str, type[Component]] = {
    "endings": Endings,
    "fairytaleqa": FairytaleQA,
    "literaryqa": LiteraryQA,
    "narrasum": NarraSum,
    "narrativeqa": NarrativeQA,
    "pairs": Pairs,
    "squality": Squality,
    "table": Table,
    "texts": Texts,
}
