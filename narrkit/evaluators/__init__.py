"""The built-in evaluators, by the names that overrides use."""

from narrkit.core.interfaces import Component
from narrkit.evaluators.accuracy import Accuracy
from narrkit.evaluators.bleu import Bleu
from narrkit.evaluators.judge import Judge
from narrkit.evaluators.length import Length
from narrkit.evaluators.meteor import Meteor
from narrkit.evaluators.retrieval import RetrievalMetrics
from narrkit.evaluators.rouge import Rouge
from narrkit.evaluators.round_trip import RoundTrip
from narrkit.evaluators.squad import F1, ExactMatch
from narrkit.evaluators.tellmewhy import TellMeWhyMetrics

COMPONENTS: dict[str, type[Component]] = {
    "accuracy": Accuracy,
    "bleu": Bleu,
    "exact-match": ExactMatch,
    "f1": F1,
    "judge": Judge,
    "length": Length,
    "meteor": Meteor,
    "retrieval": RetrievalMetrics,
    "rouge": Rouge,
    "round-trip": RoundTrip,
    "tellmewhy": TellMeWhyMetrics,
}
