"""Section 3.3, ranking: a language model, fine-tuned on plots, scores the story with each candidate prepended."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from pydantic import PositiveInt

from narrkit import Component, Example, Model, Narrative, Objective, PreparedBatch
from narrkit_edgar.text import distinct_texts, sentence_texts


class Ranker(Component):
    """The stage that scores candidate events. Users choose one with `generator.ranker=NAME`."""

    KIND = "ranker"

    @abstractmethod
    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        """How well each event would open a story that continues with these sentences. Higher is better.

        An event may have several sentences, such as all that a draft adds.
        """

    def score_answers(self, answers: Sequence[Sequence[str]], window: Sequence[str]) -> list[float]:
        """The scores of each question's events in turn. Override it if it matters which question an event answers."""
        return self.score(list(chain.from_iterable(answers)), window)


@dataclass
class PerplexityRanker(Ranker):
    """Prefers the story with the lowest perplexity, as in the paper. The score is minus its logarithm."""

    model: Model = Model.default("openai-community/gpt2")
    """The language model. `objective=plot-lm` fine-tunes one on plot summaries."""

    def check(self) -> None:
        self.model.require({"scoring"})

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        stories = [" ".join([event, *window]) for event in events]
        likelihoods = self.model.score([("", story) for story in stories])
        return [likelihood.mean for likelihood in likelihoods]


@dataclass
class PlotObjective(Objective):
    """Plot summaries as plain text, to fine-tune the ranker's language model on."""

    default_dataset = "texts"
    used_by = None

    sentences: PositiveInt = 6
    """The number of sentences in one example, which is about as many as the ranker is shown."""

    def prepare(self, items: Sequence[Narrative], seed: int) -> PreparedBatch:
        batch = PreparedBatch()
        for text, story_id in distinct_texts(items).items():
            batch.counts["texts", "kept"] += 1
            plot_sentences = sentence_texts(text)
            for start in range(0, len(plot_sentences), self.sentences):
                plot = " ".join(plot_sentences[start : start + self.sentences])
                batch.examples.append(Example(input="", target=plot, story_id=story_id))
        return batch
