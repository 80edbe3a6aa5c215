"""The kinds of study, by name."""

from narrkit.core.errors import unknown
from narrkit.studies.design import StudyKind
from narrkit.studies.entropy import EntropyStudy
from narrkit.studies.likert import LikertStudy
from narrkit.studies.pairwise import PairwiseStudy

_KINDS = {kind.name: kind for kind in (EntropyStudy(), PairwiseStudy(), LikertStudy())}


def study_kind(name: str) -> StudyKind:
    if name not in _KINDS:
        raise unknown("kind of study", name, _KINDS)
    return _KINDS[name]
