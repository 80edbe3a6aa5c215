"""EDGAR (Castricato et al., 2021): story generation by question answering.

The files beside this one follow the paper's sections. What narrkit adds to the paper is in `additions`.
"""

from pathlib import Path

from narrkit import Component, hookimpl
from narrkit_edgar.additions.instructed_answerer import InstructedAnswerer
from narrkit_edgar.additions.measures import Cast, Contradiction, EndingLift, Repetition
from narrkit_edgar.additions.planning import PlanningEdgar
from narrkit_edgar.additions.prompted_inferrer import PromptedInferrer
from narrkit_edgar.additions.rankers import FreshRanker, LikeliestRanker
from narrkit_edgar.additions.screening import NoScreen, Screen, SensibleScreen, WordScreen
from narrkit_edgar.baselines import BackwardBart, BackwardObjective
from narrkit_edgar.inferences import CometInferrer, Inference, Inferrer
from narrkit_edgar.question_answering import Answerer, Eli5Answerer
from narrkit_edgar.question_generation import WhyQuestion
from narrkit_edgar.ranking import PerplexityRanker, PlotObjective, Ranker

__all__ = ["Answerer", "Inference", "Inferrer", "Ranker", "Screen", "WhyQuestion"]


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {
        "edgar": PlanningEdgar,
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
