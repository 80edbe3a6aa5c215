"""PARROT (Zhao, Vijjini and Chaturvedi, 2023): zero-shot narrative reading comprehension by parallel reading."""

from pathlib import Path

from narrkit import Component, hookimpl
from narrkit_parrot.reader import ParrotReader
from narrkit_parrot.rewrite_rules import RuleRewriter
from narrkit_parrot.statements import Rewriter, Statement

__all__ = ["Rewriter", "Statement"]


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {"parrot": ParrotReader, "rules": RuleRewriter}


@hookimpl
def narrkit_config_dir() -> Path:
    return Path(__file__).parent / "conf"
