"""Automatic measures of a generated story. Each is only a proxy for coherence, and its metric's name says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from pydantic import PositiveInt

from narrkit import Evaluator, InputError, Model, Prediction, content_words, names, sentences, words
from narrkit_edgar.additions.nli import DEFAULT_NLI_MODEL, Pair, check_nli, verdicts

# It opens both prompts, so that the ending is split into the same tokens with the story and without.
_LEAD_IN = "A story."


@dataclass
class Repetition(Evaluator):
    """Proxy: the most that each sentence shares of its words with one later sentence, as a mean percentage."""

    lower_is_better = ("proxy_repetition",)

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [_mean_percentage("proxy_repetition", _repeated_shares(story.text)) for story in predictions]


@dataclass
class Cast(Evaluator):
    """Proxy: the percentage of the ending's names that the story brings in before it."""

    higher_is_better = ("proxy_cast_kept",)

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        scores = []
        for prediction in predictions:
            before, ending = _split_at_ending(prediction)
            earlier_words = set(words(before))
            is_introduced = [name.casefold() in earlier_words for name in names(ending)]
            scores.append(_mean_percentage("proxy_cast_kept", is_introduced))
        return scores


@dataclass
class EndingLift(Evaluator):
    """Proxy: how much the story raises the ending's log-likelihood, in nats a token. Use a model that did not rank."""

    higher_is_better = ("proxy_ending_lift",)

    model: Model = Model.default("HuggingFaceTB/SmolLM2-135M-Instruct")

    def check(self) -> None:
        self.model.require({"scoring"})

    def protocol(self) -> str:
        return self.model.id

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        with_story, without_story = [], []
        for prediction in predictions:
            before, ending = _split_at_ending(prediction)
            with_story.append((f"{_LEAD_IN} {before}".rstrip(), f" {ending}"))
            without_story.append((_LEAD_IN, f" {ending}"))
        likelihoods = zip(self.model.score(with_story), self.model.score(without_story), strict=True)
        return [{"proxy_ending_lift": after_story.mean - alone.mean} for after_story, alone in likelihoods]


@dataclass
class Contradiction(Evaluator):
    """Proxy: an NLI model's probability that a sentence contradicts one shortly before it, as a mean percentage."""

    lower_is_better = ("proxy_contradiction",)

    model: Model = Model.default(DEFAULT_NLI_MODEL)
    reach: PositiveInt = 3
    """How many earlier sentences each is set against."""

    def check(self) -> None:
        check_nli(self.model)

    def protocol(self) -> str:
        return f"{self.model.id},reach={self.reach}"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [_mean_percentage("proxy_contradiction", self._contradictions(story.text)) for story in predictions]

    def _contradictions(self, story: str) -> list[float]:
        """For each sentence but the first, the highest probability that an earlier one contradicts it."""
        lines = [span.text for span in sentences(story)]
        pairs_by_sentence = []
        for place in range(1, len(lines)):
            earlier_lines = lines[max(place - self.reach, 0) : place]
            pairs_by_sentence.append([Pair(earlier, lines[place]) for earlier in earlier_lines])
        verdict_on = verdicts(self.model, list(chain.from_iterable(pairs_by_sentence)))
        highest = []
        for pairs in pairs_by_sentence:
            highest.append(max(verdict_on[pair].contradiction for pair in pairs))
        return highest


def _repeated_shares(story: str) -> list[float]:
    """For each sentence but the last, the largest share of its content words that one later sentence has too."""
    word_sets = []
    for sentence in sentences(story):
        sentence_words = content_words(sentence.text)
        if sentence_words:
            word_sets.append(sentence_words)
    shares = []
    for place, sentence_words in enumerate(word_sets[:-1]):
        most_shared = max(len(sentence_words & later) for later in word_sets[place + 1 :])
        shares.append(most_shared / len(sentence_words))
    return shares


def _mean_percentage(metric: str, shares: Sequence[float]) -> dict[str, float]:
    """A story's scores, of which it has none if there was nothing to measure."""
    return {metric: 100 * fmean(shares)} if shares else {}


def _split_at_ending(prediction: Prediction) -> tuple[str, str]:
    """What was written before the ending, and the ending."""
    if prediction.story is None:
        raise InputError("The story measures score a generator's stories. For a reader, use evaluator=rouge.")
    ending = prediction.story.ending
    return prediction.text.removesuffix(ending).strip(), ending
