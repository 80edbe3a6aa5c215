"""Section 3.1: the spans that may be masked, and Table 1, which gives each its question type."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Component

ENTITIES = ("PERSON", "LOC", "GPE", "FAC", "ORG", "TIME", "DATE", "EVENT", "PRODUCT")
ROLES = ("ARGM-DIR", "ARGM-LOC", "ARGM-TMP", "ARGM-PRP", "ARGM-CAU", "ARGM-MNR")
PHRASES = ("VP", "ADJP")
RANDOM = "random"

_LABELS_OF_TYPE = {
    "who": ("PERSON",),
    "when": ("TIME", "DATE", "ARGM-TMP"),
    "where": ("LOC", "GPE", "FAC", "ARGM-LOC", "ARGM-DIR"),
    "why": ("ARGM-CAU", "ARGM-PRP"),
    "how": ("ARGM-MNR", "ADJP"),
}


@dataclass(frozen=True, order=True)
class Mark:
    """A labelled span, with offsets in characters."""

    start: int
    end: int
    label: str

    @property
    def type(self) -> str:
        return next((wh_type for wh_type, labels in _LABELS_OF_TYPE.items() if self.label in labels), "what")

    @property
    def source(self) -> str:
        sources = {"entities": ENTITIES, "roles": ROLES, "phrases": PHRASES}
        return next((source for source, labels in sources.items() if self.label in labels), RANDOM)


class Annotator(Component):
    """Finds named entities, semantic roles and phrases."""

    KIND = "annotator"

    @abstractmethod
    def annotate(self, sentences: Sequence[str]) -> list[list[Mark]]:
        """The marks of each sentence, labelled as in OntoNotes, PropBank and the Penn Treebank. They may overlap."""
