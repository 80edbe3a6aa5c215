"""EDGAR (Castricato et al., 2021): story generation by question answering.

The files beside this one follow the paper's sections. What narrkit adds to the paper is in `additions`.
"""

from pathlib import Path

from narrkit import Component, hookimpl
from narrkit_edgar.additions.auto_ranker import AutoRanker
from narrkit_edgar.additions.cross_encoder_ranker import CrossEncoderRanker
from narrkit_edgar.additions.ending_lift import EndingLift
from narrkit_edgar.additions.filters import NoFilter, RestatementFilter, Screen
from narrkit_edgar.additions.instructed_answerer import InstructedAnswerer
from narrkit_edgar.additions.likeliest_ranker import LikeliestRanker
from narrkit_edgar.additions.planning_edgar import PlanningEdgar
from narrkit_edgar.additions.prompted_inferrer import PromptedInferrer
from narrkit_edgar.additions.prompted_ranker import PromptedRanker
from narrkit_edgar.additions.ranker_training import LeadUpObjective, VerdictObjective, Verdicts
from narrkit_edgar.baselines import BackwardBart, BackwardObjective
from narrkit_edgar.question_answering import Answerer, Eli5Answerer
from narrkit_edgar.question_generation import CometInferrer, Inference, Inferrer, WhyQuestion
from narrkit_edgar.ranking import PerplexityRanker, PlotObjective, Ranker

__all__ = ["Answerer", "Inference", "Inferrer", "Ranker", "Screen", "WhyQuestion"]


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    return {
        "edgar": PlanningEdgar,
        "backward-bart": BackwardBart,
        "backward": BackwardObjective,
        "plot-lm": PlotObjective,
        "lead-ups": LeadUpObjective,
        "objective/verdicts": VerdictObjective,
        "dataset/verdicts": Verdicts,
        "prompted": PromptedInferrer,
        "instructed": InstructedAnswerer,
        "comet": CometInferrer,
        "eli5": Eli5Answerer,
        "none": NoFilter,
        "words": RestatementFilter,
        "ranker/auto": AutoRanker,
        "ranker/prompted": PromptedRanker,
        "cross-encoder": CrossEncoderRanker,
        "likeliest": LikeliestRanker,
        "perplexity": PerplexityRanker,
        "ending-lift": EndingLift,
    }


@hookimpl
def narrkit_config_dir() -> Path:
    return Path(__file__).parent / "conf"
