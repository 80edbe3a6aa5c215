"""The built-in retrievers, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.retrievers.bm25 import LexicalRetriever
from narrkit.retrievers.hybrid import AutoRetriever, HybridRetriever
from narrkit.retrievers.oracle import OracleRetriever

COMPONENTS: dict[str, type[Component]] = {
    "auto": AutoRetriever,
    "hybrid": HybridRetriever,
    "lexical": LexicalRetriever,
    "oracle": OracleRetriever,
}
