"""The built-in datasets, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.datasets.endings import Endings
from narrkit.datasets.fairytaleqa import FairytaleQA
from narrkit.datasets.hub import Hub
from narrkit.datasets.literaryqa import LiteraryQA
from narrkit.datasets.mctest import MCTest
from narrkit.datasets.narrativeqa import NarrativeQA
from narrkit.datasets.pairs import NarraSum, Pairs
from narrkit.datasets.quality import Quality
from narrkit.datasets.rocstories import RocStories
from narrkit.datasets.squad import Squad
from narrkit.datasets.squality import Squality
from narrkit.datasets.table.dataset import Table
from narrkit.datasets.tellmewhy import TellMeWhy
from narrkit.datasets.texts import Texts

COMPONENTS: dict[str, type[Component]] = {
    "endings": Endings,
    "fairytaleqa": FairytaleQA,
    "hub": Hub,
    "literaryqa": LiteraryQA,
    "mctest": MCTest,
    "narrasum": NarraSum,
    "narrativeqa": NarrativeQA,
    "pairs": Pairs,
    "quality": Quality,
    "rocstories": RocStories,
    "squad": Squad,
    "squality": Squality,
    "table": Table,
    "tellmewhy": TellMeWhy,
    "texts": Texts,
}
