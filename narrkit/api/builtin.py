"""Registers the built-in components, as any plugin would."""

from pathlib import Path

from narrkit import backends, datasets, evaluators, generators, objectives, questioners, readers, retrievers
from narrkit.core.interfaces import Component
from narrkit.judging.pairwise_judge import PairwiseJudge
from narrkit.qa.clustering import AgreementChooser
from narrkit.qa.confidence import AutoConfidence, FittedConfidence, VoteShareConfidence, WordOverlapConfidence
from narrkit.qa.voting import ThoroughVoting, Voting
from narrkit.registry.entries import hookimpl
from narrkit.training.settings import Trainer


@hookimpl
def narrkit_components() -> dict[str, type[Component]]:
    components: dict[str, type[Component]] = {
        "qa/vote": Voting,
        "qa/thorough": ThoroughVoting,
        "chooser/agreement": AgreementChooser,
        "doubt/auto": AutoConfidence,
        "doubt/fitted": FittedConfidence,
        "doubt/votes": VoteShareConfidence,
        "doubt/words": WordOverlapConfidence,
        "judge/pairwise": PairwiseJudge,
        "trainer/default": Trainer,
    }
    for folder in (backends, datasets, evaluators, generators, objectives, questioners, readers, retrievers):
        for name, component in folder.COMPONENTS.items():
            components[f"{component.KIND}/{name}"] = component
    return components


@hookimpl
def narrkit_config_dir() -> Path:
    # A wheel has conf/ inside the package, and a checkout has it beside it.
    package = Path(__file__).resolve().parents[1]
    return package / "conf" if (package / "conf").is_dir() else package.parent / "conf"
