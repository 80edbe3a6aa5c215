"""EDGAR (Castricato et al., 2021): story generation by question answering."""

from pathlib import Path

from narrkit import Component, hookimpl
from narrkit_edgar.answering import Answerer, InstructedAnswerer
from narrkit_edgar.backward import BackwardBart
from narrkit_edgar.eli5 import Eli5Answerer
from narrkit_edgar.generator import Edgar
from narrkit_edgar.inference import CometInferrer, Inference, Inferrer, PromptedInferrer
from narrkit_edgar.measures import Cast, Contradiction, EndingLift, Repetition
from narrkit_edgar.objectives import BackwardObjective, PlotObjective
from narrkit_edgar.questions import WhyQuestion
from narrkit_edgar.ranking import FreshRanker, LikeliestRanker, PerplexityRanker, Ranker
from narrkit_edgar.screening import NoScreen, Screen, SensibleScreen, WordScreen

__all__ = ["Answerer", "Inference", "Inferrer", "Ranker", "Screen", "WhyQuestion"]


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {
        "edgar": Edgar,
        "backward-bart": BackwardBart,
        "backward": BackwardObjective,
        "plot-lm": PlotObjective,
        "prompted": PromptedInferrer,
        "instructed": InstructedAnswerer,
        "comet": CometInferrer,
        "eli5": Eli5Answerer,
        "none": NoScreen,
        "words": WordScreen,
        "sensible": SensibleScreen,
        "likeliest": LikeliestRanker,
        "fresh": FreshRanker,
        "perplexity": PerplexityRanker,
        "repetition": Repetition,
        "contradiction": Contradiction,
        "cast": Cast,
        "ending-lift": EndingLift,
    }


@hookimpl
def narrkit_config_dir() -> Path:
    return Path(__file__).parent / "conf"
