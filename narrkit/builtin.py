"""Registers the built-in components, as any plugin would."""

from pathlib import Path

from narrkit.backends.auto import AutoBackend
from narrkit.backends.ctranslate2 import CTranslate2Backend
from narrkit.backends.openai import OpenAIBackend
from narrkit.backends.torch import TorchBackend
from narrkit.datasets.fairytaleqa import FairytaleQA
from narrkit.datasets.narrativeqa import NarrativeQA
from narrkit.datasets.pairs import NarraSum, Pairs, Squality
from narrkit.datasets.table import Endings, Table
from narrkit.datasets.texts import Texts
from narrkit.evaluators.exact_match import ExactMatch
from narrkit.evaluators.rouge import Rouge
from narrkit.generators.prompt import PromptGenerator
from narrkit.interfaces import Component
from narrkit.readers.extractive import ExtractiveReader
from narrkit.readers.prompt import PromptReader
from narrkit.readers.tfidf import TfidfReader
from narrkit.registry import hookimpl
from narrkit.studies.model_entropy import ModelEntropy
from narrkit.training.supervised import Supervised
from narrkit.training.trainer import Trainer


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {
        "auto": AutoBackend,
        "ctranslate2": CTranslate2Backend,
        "openai": OpenAIBackend,
        "torch": TorchBackend,
        "endings": Endings,
        "fairytaleqa": FairytaleQA,
        "narrativeqa": NarrativeQA,
        "table": Table,
        "narrasum": NarraSum,
        "pairs": Pairs,
        "squality": Squality,
        "texts": Texts,
        "supervised": Supervised,
        "trainer/default": Trainer,
        "exact-match": ExactMatch,
        "rouge": Rouge,
        "model-entropy": ModelEntropy,
        "generator/prompt": PromptGenerator,
        "extractive": ExtractiveReader,
        "reader/prompt": PromptReader,
        "tfidf": TfidfReader,
    }


@hookimpl
def narrkit_config_dir() -> Path:
    # A wheel has conf/ inside the package, and a checkout has it beside it.
    package = Path(__file__).resolve().parent
    return package / "conf" if (package / "conf").is_dir() else package.parent / "conf"
