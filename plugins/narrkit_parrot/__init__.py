"""PARROT (Zhao, Vijjini and Chaturvedi, 2023): zero-shot narrative reading comprehension by parallel reading.

The files beside this one follow the paper's sections. What narrkit adds to the paper is in `additions`.
"""

from pathlib import Path

from narrkit import Component, hookimpl
from narrkit_parrot.additions.annotation.annotator import SpacyAnnotator
from narrkit_parrot.additions.clauses.distilled import DistilledObjective
from narrkit_parrot.additions.clauses.objective import ClauseObjective
from narrkit_parrot.additions.clauses.windows import WindowObjective
from narrkit_parrot.additions.rewriting.rules import RuleRewriter
from narrkit_parrot.allennlp.annotator import AllenNlpAnnotator
from narrkit_parrot.baselines import AnswerQuestionObjective
from narrkit_parrot.parallel_reading import ParrotObjective
from narrkit_parrot.reading_comprehension import ParrotReader
from narrkit_parrot.span_masking import Annotator, Mark
from narrkit_parrot.statements import Qa2dRewriter, Rewriter, Statement

__all__ = ["Annotator", "Mark", "Rewriter", "Statement"]


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {
        "reader/parrot": ParrotReader,
        "objective/parrot": ParrotObjective,
        "parrot-clauses": ClauseObjective,
        "parrot-distilled": DistilledObjective,
        "parrot-windows": WindowObjective,
        "ae-qg": AnswerQuestionObjective,
        "spacy": SpacyAnnotator,
        "allennlp": AllenNlpAnnotator,
        "rules": RuleRewriter,
        "qa2d": Qa2dRewriter,
    }


@hookimpl
def narrkit_config_dir() -> Path:
    return Path(__file__).parent / "conf"
