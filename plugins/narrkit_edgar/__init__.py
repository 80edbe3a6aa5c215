"""EDGAR (Castricato et al., 2021): story generation by question answering."""

from pathlib import Path

from narrkit import Component, hookimpl
from narrkit_edgar.answering import Answerer, InstructedAnswerer
from narrkit_edgar.generator import Edgar
from narrkit_edgar.inference import Inference, Inferrer, PromptedInferrer
from narrkit_edgar.measures import Cast, Contradiction, EndingLift, Repetition
from narrkit_edgar.questions import WhyQuestion
from narrkit_edgar.ranking import PerplexityRanker, Ranker

__all__ = ["Answerer", "Inference", "Inferrer", "Ranker", "WhyQuestion"]


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {
        "edgar": Edgar,
        "prompted": PromptedInferrer,
        "instructed": InstructedAnswerer,
        "perplexity": PerplexityRanker,
        "repetition": Repetition,
        "contradiction": Contradiction,
        "cast": Cast,
        "ending-lift": EndingLift,
    }


@hookimpl
def narrkit_config_dir() -> Path:
    return Path(__file__).parent / "conf"
