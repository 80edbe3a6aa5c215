"""The built-in readers, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.readers.ensemble import EnsembleReader
from narrkit.readers.extractive import ExtractiveReader
from narrkit.readers.none import NoReader
from narrkit.readers.prompt import PromptReader
from narrkit.readers.tfidf import TfidfReader

COMPONENTS: dict[str, type[Component]] = {
    "ensemble": EnsembleReader,
    "extractive": ExtractiveReader,
    "none": NoReader,
    "prompt": PromptReader,
    "tfidf": TfidfReader,
}
