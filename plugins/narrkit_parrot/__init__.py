"""PARROT (Zhao, Vijjini and Chaturvedi, 2023): zero-shot narrative reading comprehension by parallel reading."""

from pathlib import Path

from narrkit import Component, hookimpl
from narrkit_parrot.ae_qg import AnswerQuestionObjective
from narrkit_parrot.annotation.allennlp import AllenNlpAnnotator
from narrkit_parrot.annotation.spacy import SpacyAnnotator
from narrkit_parrot.clauses.distilled import DistilledObjective
from narrkit_parrot.clauses.objective import ClauseObjective
from narrkit_parrot.objective import ParrotObjective
from narrkit_parrot.reader import ParrotReader
from narrkit_parrot.rewriting.qa2d import Qa2dRewriter
from narrkit_parrot.rewriting.rules import RuleRewriter
from narrkit_parrot.spans import Annotator, Mark
from narrkit_parrot.statements import Rewriter, Statement

__all__ = ["Annotator", "Mark", "Rewriter", "Statement"]


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {
        "reader/parrot": ParrotReader,
        "objective/parrot": ParrotObjective,
        "parrot-clauses": ClauseObjective,
        "parrot-distilled": DistilledObjective,
        "ae-qg": AnswerQuestionObjective,
        "spacy": SpacyAnnotator,
        "allennlp": AllenNlpAnnotator,
        "rules": RuleRewriter,
        "qa2d": Qa2dRewriter,
    }


@hookimpl
def narrkit_config_dir() -> Path:
    return Path(__file__).parent / "conf"
