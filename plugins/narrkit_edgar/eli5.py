"""Section 3.2 as the paper has it: a long-form model answers by beam search, from a story drawn at random."""

import random
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from narrkit import Decoding, InputError, Model, check_template, fill, story_text
from narrkit_edgar.answering import Answerer
from narrkit_edgar.questions import WhyQuestion
from narrkit_edgar.story import lines_of, whole_sentences

_HERE = Path(__file__).parent


@dataclass
class Eli5Answerer(Answerer):
    """The paper's answerer: 15 beams a question, with a reference story, banned phrases and a horizon."""

    answers: PositiveInt = 15
    """For each question: the number of beams."""
    max_tokens: PositiveInt = 150
    """The longest reply."""
    repetition_penalty: PositiveFloat = 10.0
    """On tokens of the reply and of earlier steps. 1 is none."""
    length_penalty: float = 3.0
    """Above 1, beams favour longer replies."""
    no_repeat_ngram: NonNegativeInt = 3
    """No run of this many tokens may come twice, counting earlier steps. 0 is off."""
    references: str | None = None
    """A folder of stories, in place of the few that come with narrkit."""
    banned: tuple[str, ...] = ()
    """Phrases to ban besides those that narrkit lists."""
    banned_file: str | None = None
    """A file of more, one a line."""
    template: str = "question: {question} context: <P> {reference}"
    """With {question} and {reference}."""

    def check(self) -> None:
        check_template(self.template, ["question", "reference"])
        if not self._references():
            raise InputError(f"{self.references} holds no stories. Give a folder of them.")
        self._banned()

    def needs(self) -> frozenset[str]:
        return self._decoding("").needs

    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        if not questions:
            return []
        reference = lines_of(story_text(random.Random(seed).choice(self._references())))
        decoding = self._decoding(questions[0].horizon)
        replies = model.generate([self._prompt(model, question, reference) for question in questions], decoding)
        # The ban on tokens misses a phrase that the model spells with others.
        banned = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, decoding.banned))})(?!\w)", re.IGNORECASE)
        texts = ([whole_sentences(reply.text) for reply in group] for group in replies)
        return [[text for text in group if text and not banned.search(text)] for group in texts]

    def _prompt(self, model: Model, question: WhyQuestion, reference: Sequence[str]) -> str:
        """With as much of the reference as fits: it only lends the answer its tone."""

        def prompt(count: int) -> str:
            return fill(self.template, question=question.text, reference=" ".join(reference[:count]))

        counts = range(1, len(reference) + 1)
        return prompt(bisect_left(counts, True, key=lambda count: not model.fits(prompt(count), self.max_tokens)))

    def _decoding(self, horizon: str) -> Decoding:
        return Decoding(
            self.max_tokens,
            count=self.answers,
            beams=self.answers,
            repetition_penalty=self.repetition_penalty,
            length_penalty=self.length_penalty,
            no_repeat_ngram=self.no_repeat_ngram,
            horizon=horizon,
            banned=self._banned(),
        )

    def _references(self) -> list[Path]:
        folder = Path(self.references).expanduser() if self.references else _HERE / "references"
        return sorted(file for file in folder.glob("[!.]*") if file.is_file())

    def _banned(self) -> tuple[str, ...]:
        files = [_HERE / "banned.txt", *([Path(self.banned_file).expanduser()] if self.banned_file else [])]
        phrases = [*self.banned, *(line for file in files for line in story_text(file).splitlines())]
        return tuple(phrase.strip() for phrase in phrases if phrase.strip() and not phrase.startswith("#"))
