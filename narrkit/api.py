"""The public API, which `import narrkit` gives. Everything else may change."""

from narrkit.asking import ask
from narrkit.config.build import load, slot
from narrkit.errors import InputError, NarrkitError
from narrkit.interfaces import Backend, Component, Dataset, Evaluator, Generator, Objective, OnStep, Reader
from narrkit.language import load_pipeline, require_pipeline
from narrkit.models.model import Model
from narrkit.reading import read
from narrkit.records import (
    BLANK,
    Answer,
    Candidate,
    Chat,
    Completion,
    Decoding,
    Ending,
    Example,
    Harvest,
    Likelihood,
    Narrative,
    Prediction,
    Prompt,
    Question,
    Span,
    Step,
    Story,
)
from narrkit.registry import hookimpl
from narrkit.runs.compare import compare
from narrkit.runs.evaluate import evaluate, rerun
from narrkit.runs.folder import Run
from narrkit.runs.sweep import sweep
from narrkit.template import check_template, fill
from narrkit.text import content_words, is_whole_sentence, sentences, words
from narrkit.training.prepare import prepare
from narrkit.training.train import train
from narrkit.writing import generate

__all__ = [
    "BLANK",
    "Answer",
    "Backend",
    "Candidate",
    "Chat",
    "Completion",
    "Component",
    "Dataset",
    "Decoding",
    "Ending",
    "Evaluator",
    "Example",
    "Generator",
    "Harvest",
    "InputError",
    "Likelihood",
    "Model",
    "Narrative",
    "NarrkitError",
    "Objective",
    "OnStep",
    "Prediction",
    "Prompt",
    "Question",
    "Reader",
    "Run",
    "Span",
    "Step",
    "Story",
    "ask",
    "check_template",
    "compare",
    "content_words",
    "evaluate",
    "fill",
    "generate",
    "hookimpl",
    "is_whole_sentence",
    "load",
    "load_pipeline",
    "prepare",
    "read",
    "require_pipeline",
    "rerun",
    "sentences",
    "slot",
    "sweep",
    "train",
    "words",
]
