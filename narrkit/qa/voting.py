"""Answers from a long story by a vote: retrieve passages, read each, cluster the answers, and estimate confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import NonNegativeFloat, PositiveInt

from narrkit.config.build import load_kind, name_of, parts, slot
from narrkit.config.schema import settings_of
from narrkit.core.interfaces import Reader, Retriever
from narrkit.core.records import Answer, Question, Retrieval, Span
from narrkit.models.model import Model
from narrkit.models.quantizing import T5Precision, with_t5_precision
from narrkit.qa.abstention import MIN_ANSWERABILITY, answerabilities, on_evidence
from narrkit.qa.clustering import AnswerCluster, Chooser
from narrkit.qa.confidence import Doubt, is_fitted_to
from narrkit.qa.evidence import overlaps
from narrkit.qa.last_word import last_word
from narrkit.qa.long_context import DEFAULT_BUDGET, read_at_once, takes_whole
from narrkit.qa.passage_answers import PassageAnswer, read_passages
from narrkit.qa.pipeline import WHOLE, ReadingPlan, Strategy, retrieve
from narrkit.qa.sliding_window import cut_to_fit, has_long_context

_USUAL_PASSAGE_LENGTH = 1000
_MAX_EVIDENCE = 3
_MAX_RUNNERS_UP = 3


@dataclass(frozen=True)
class VoteResult:
    """The answer from each passage, the clusters of those answers, the best first, and all that was retrieved."""

    readings: list[PassageAnswer]
    clusters: list[AnswerCluster]
    retrieval: Retrieval


@dataclass
class Voting(Strategy):
    """Reads many passages of a long story and lets their answers vote. A long-context reader gets them at once."""

    retriever: Retriever = slot(Retriever, "auto")
    """Chooses the passages to read."""
    chooser: Chooser = slot(Chooser, "agreement")
    """Clusters the passages' answers and ranks them."""
    doubt: Doubt = slot(Doubt, "auto")
    """Estimates the confidence in the winning answer."""
    passages: PositiveInt = 12
    """The number of passages that are read for one question."""
    last_word: NonNegativeFloat = 2.0
    """The votes for one more answer, read from the best answers' evidence side by side. 0 skips this step."""
    t5_precision: T5Precision = "int8"
    """What `precision=auto` means for a T5 reader on a CPU, in a job that has a long story."""
    budget: PositiveInt | None = None
    """The most characters for a long-context reader. By default the whole story if it fits, or else 40,000."""

    def signature(self) -> str:
        return f"{name_of(self.retriever)},passages={self.passages}"

    @property
    def needs_references(self) -> bool:
        return self.retriever.needs_references

    def resolve(self, reader: Reader) -> tuple["Voting", Reader]:
        if any(isinstance(part, Model) for part in parts(reader)):
            suited_retriever, suited_doubt = "hybrid", "fitted" if is_fitted_to(reader) else "votes"
        else:  # a reader with no model should need no download
            suited_retriever, suited_doubt = "lexical", "words"
        retriever = _resolve_auto(self.retriever, suited_retriever, if_changed="hybrid")
        doubt = _resolve_auto(self.doubt, suited_doubt, if_changed="fitted")
        return replace(self, retriever=retriever, doubt=doubt), with_t5_precision(reader, self.t5_precision)

    def plan(self, reader: Reader, question: Question) -> ReadingPlan:
        if not has_long_context(reader, question):
            return ReadingPlan(super().plan(reader, question).method, _USUAL_PASSAGE_LENGTH, self.passages)
        if takes_whole(reader, question, self.budget):
            return ReadingPlan(WHOLE, len(question.passage))
        budget = self.budget or DEFAULT_BUDGET
        return ReadingPlan(f"excerpt,{name_of(self.retriever)},budget={budget}", min(budget, len(question.passage)))

    def answer(self, reader: Reader, questions: Sequence[Question]) -> list[Answer]:
        is_at_once = [has_long_context(reader, question.without_references()) for question in questions]
        at_once = [question for question, is_so in zip(questions, is_at_once, strict=True) if is_so]
        own_answers = iter(read_at_once(reader, self.retriever, at_once, self.budget))
        answers = []
        for question, is_so in zip(questions, is_at_once, strict=True):
            answers.append(next(own_answers) if is_so else self._result(question, self.collect_votes(reader, question)))
        return answers

    def collect_votes(self, reader: Reader, question: Question) -> VoteResult:
        """Read the question's passages, and cluster their answers."""
        search = replace(question, text=" ".join([question.text, *question.choices]))
        (passages,) = retrieve(self.retriever, [search], self.passages)
        retrieval = Retrieval(tuple(passage.span for passage in passages), self.passages)
        question = question.without_references()
        (readings,) = read_passages(reader, [question], [cut_to_fit(reader, question, passages)])
        clusters = self.chooser.rank(question, readings)
        if self.last_word:
            readings += last_word(self._last_reader(reader), question, clusters, self.last_word)
            clusters = self.chooser.rank(question, readings)
        if clusters and not question.choices:
            clusters[0] = _with_answerability(reader, question, clusters[0])
        return VoteResult(readings, clusters, retrieval)

    def _last_reader(self, reader: Reader) -> Reader:
        return reader

    def _result(self, question: Question, result: VoteResult) -> Answer:
        if not result.clusters:
            return Answer("", 0.0, found=False, runners_up=(), retrieval=result.retrieval)
        winner, *others = result.clusters
        score = self.doubt.score(question, winner, result.readings)
        # The confidence is fitted to winners. A runner-up gets the winner's score, scaled by their shares of the vote.
        runners_up = [
            Answer(cluster.text, score * min(cluster.share / winner.share, 1.0), _evidence(cluster), found=False)
            for cluster in others[:_MAX_RUNNERS_UP]
        ]
        is_answerable = winner.answerability is None or winner.answerability > MIN_ANSWERABILITY
        found = is_answerable and self.doubt.is_found(question, score)
        reply = winner.votes[0].reading.answer.reply
        return Answer(winner.text, score, _evidence(winner), found, tuple(runners_up), reply, result.retrieval)


@dataclass
class ThoroughVoting(Voting):
    """A vote of twice the passages, in which a larger model has the last word."""

    passages: PositiveInt = 24
    last_word: NonNegativeFloat = 4.0
    last_reader: Reader = slot(Reader, "prompt-large")
    """Reads the best answers' evidence at the end."""

    def _last_reader(self, reader: Reader) -> Reader:
        return self.last_reader


def _resolve_auto(component: Any, suited: str, if_changed: str) -> Any:
    """The component that `auto` stands for. It has the settings of `if_changed`, so changing one chooses that."""
    if name_of(component) != "auto":
        return component
    if component == type(component)():
        return load_kind(component.KIND, suited, [])
    settings = {name: getattr(component, name) for name in settings_of(component)}
    return load_kind(component.KIND, if_changed, [], settings)


def _with_answerability(reader: Reader, question: Question, cluster: AnswerCluster) -> AnswerCluster:
    evidence = _evidence(cluster)
    if not evidence:
        return cluster
    (probability,) = answerabilities(reader, [on_evidence(question, evidence[0])])
    return replace(cluster, answerability=probability)


def _evidence(cluster: AnswerCluster) -> tuple[Span, ...]:
    """The sentences of the heaviest votes, each once."""
    cited: list[Span] = []
    for vote in cluster.votes:
        cited += [sentence for sentence in vote.evidence if not overlaps(sentence, cited)]
    return tuple(cited[:_MAX_EVIDENCE])
