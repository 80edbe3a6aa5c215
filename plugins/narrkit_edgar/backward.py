"""Section 4.1: the baseline, a BART that was fine-tuned to write what comes before two sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from narrkit import Candidate, Decoding, Ending, Generator, InputError, Model, OnStep, Story
from narrkit_edgar.story import Draft, whole_sentences, write_backward

_UNTRAINED = "facebook/bart-base"
_QUESTION = "What came before?"


@dataclass
class BackwardBart(Generator):
    """The EDGAR paper's baseline: a model trained with objective=backward writes what came before."""

    steerable = True

    model: Model = Model.default(_UNTRAINED)
    steps: PositiveInt = 3
    """How many times to add to the story."""
    beams: PositiveInt = 4
    """1 is greedy."""
    max_tokens: PositiveInt = 150
    """The longest reply."""
    repetition_penalty: PositiveFloat = 10.0
    """On tokens of the reply and of earlier steps. 1 is none."""
    length_penalty: float = 3.0
    """Above 1, beams favour longer replies."""
    no_repeat_ngram: NonNegativeInt = 3
    """No run of this many tokens may come twice, counting earlier steps. 0 is off."""

    def check(self) -> None:
        if self.model.id == _UNTRAINED and self.model.adapter in (None, "none"):
            raise InputError(
                "backward-bart needs a trained model. Run `narrkit train objective=backward model=bart-base "
                "--data STORIES --out DIR`, and add model=DIR."
            )
        self.model.require(self._decoding("").needs)

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        return [write_backward(ending, self.steps, self._candidates, on_step) for ending in endings]

    def _candidates(self, draft: Draft) -> list[Candidate]:
        (replies,) = self.model.generate([" ".join(draft.lines[:2])], self._decoding(draft.horizon))
        return [Candidate(text, _QUESTION, reply.logprob) for reply in replies if (text := whole_sentences(reply.text))]

    def _decoding(self, horizon: str) -> Decoding:
        return Decoding(
            self.max_tokens,
            count=self.beams,
            beams=self.beams,
            repetition_penalty=self.repetition_penalty,
            length_penalty=self.length_penalty,
            no_repeat_ngram=self.no_repeat_ngram,
            horizon=horizon,
        )
