"""Automatic measures of a generated story. Each is only a proxy for coherence, and its metric's name says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import PositiveInt

from narrkit import Evaluator, InputError, Model, Prediction, content_words, names, sentences, words
from narrkit_edgar.nli import DEFAULT_NLI_MODEL, check_nli, verdicts


@dataclass
class Repetition(Evaluator):
    """Proxy: the most that each sentence shares of its words with one later sentence, as a mean percentage."""

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        scores = []
        for prediction in predictions:
            said = [found for span in sentences(prediction.text) if (found := content_words(span.text))]
            shares = [
                max(len(own & later) for later in said[index + 1 :]) / len(own) for index, own in enumerate(said[:-1])
            ]
            scores.append({"proxy_repetition": 100 * fmean(shares)} if shares else {})
        return scores


@dataclass
class Cast(Evaluator):
    """Proxy: the percentage of the ending's names that the story brings in before it."""

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        scores = []
        for before, ending in map(_split_at_ending, predictions):
            earlier = set(words(before))
            kept = [name.casefold() in earlier for name in names(ending)]
            scores.append({"proxy_cast_kept": 100 * fmean(kept)} if kept else {})
        return scores


@dataclass
class EndingLift(Evaluator):
    """Proxy: how much the story raises the ending's log-likelihood, in nats a token. Use a model that did not rank."""

    model: Model = Model.default("HuggingFaceTB/SmolLM2-135M-Instruct")

    def check(self) -> None:
        self.model.require({"scoring"})

    def protocol(self) -> str:
        return self.model.id

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        parts = list(map(_split_at_ending, predictions))
        # Both get a lead, so that the ending is split into the same tokens with the story and without.
        told = self.model.score([(f"A story. {before}".rstrip(), f" {ending}") for before, ending in parts])
        alone = self.model.score([("A story.", f" {ending}") for _, ending in parts])
        return [{"proxy_ending_lift": one.mean - other.mean} for one, other in zip(told, alone, strict=True)]


@dataclass
class Contradiction(Evaluator):
    """Proxy: the chance, by an NLI model, that a sentence contradicts one shortly before it, as a mean percentage."""

    model: Model = Model.default(DEFAULT_NLI_MODEL)
    reach: PositiveInt = 3
    """How many earlier sentences each is set against."""

    def check(self) -> None:
        check_nli(self.model)

    def protocol(self) -> str:
        return f"{self.model.id},reach={self.reach}"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        scores = []
        for prediction in predictions:
            said = [span.text for span in sentences(prediction.text)]
            groups = [
                [(one, said[index]) for one in said[max(index - self.reach, 0) : index]]
                for index in range(1, len(said))
            ]
            found = verdicts(self.model, [pair for group in groups for pair in group])
            worst = [max(found[pair].contradiction for pair in group) for group in groups]
            scores.append({"proxy_contradiction": 100 * fmean(worst)} if worst else {})
        return scores


def _split_at_ending(prediction: Prediction) -> tuple[str, str]:
    if prediction.story is None:
        raise InputError("The story measures score a generator's stories. For a reader, use evaluator=rouge.")
    return prediction.text.removesuffix(prediction.story.ending).strip(), prediction.story.ending
