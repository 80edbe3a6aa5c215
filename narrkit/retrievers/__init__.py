"""The built-in retrievers, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.retrievers.hybrid import HybridRetriever
from narrkit.retrievers.lexical import LexicalRetriever

COMPONENTS: dict[str, type[Component]] = {"hybrid": HybridRetriever, "lexical": LexicalRetriever}
