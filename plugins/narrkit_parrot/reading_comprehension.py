"""Section 3.3, second half: a question is answered by filling in the mask of its statement."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import PositiveInt

from narrkit import BLANK, Answer, Completion, Decoding, InputError, Model, Question, Reader, check_template, fill, slot
from narrkit_parrot.filters import Share
from narrkit_parrot.statements import Rewriter, Statement

log = logging.getLogger("narrkit.parrot")


class _Format(NamedTuple):
    """How a model's input is written, and each mask in it."""

    template: str
    mask: str


# T5 learnt to answer in this format, and a mask token in the question only confuses it.
_STOCK_FORMAT = _Format(template="question: {statement} context: {passage}", mask="{type}")

_TYPICAL_STATEMENT = Statement(f"The young man went back to the old house in the village because {BLANK}.", ("why",))

Pack = dict[int, Question]
"""Questions on one passage that share a prompt, by their places in the batch."""


@dataclass
class ParrotReader(Reader):
    """PARROT: turns the question into a statement with a typed mask, and has a T5 model fill it in."""

    model: Model = Model.default("google-t5/t5-base", adapter="parrot-t5-base-2")
    rewriter: Rewriter = slot(Rewriter, "rules")
    template: str | None = None
    """With {statement} and {passage}, and perhaps {question}. By default, the one that the model was trained with."""
    mask: str | None = None
    """With {type} and {blank}. By default, the one that the model was trained with."""
    max_tokens: PositiveInt = 64
    """The longest reply."""
    pack: PositiveInt = 1
    """How many questions may share one pass over their passage. One can then give away another's answer."""
    pack_confidence: Share = 0.85
    """The least confidence at which an answer from a pack is kept. Below it, the question is asked again alone."""

    _statements: dict[str, Statement] = field(default_factory=dict, init=False, repr=False, compare=False)

    def check(self) -> None:
        template, mask = self._format()
        check_template(template, ["statement", "passage"], ["question"])
        check_template(mask, [], ["type", "blank"])
        if self.pack > 1 and ("{blank}" not in mask or "{question}" in template):
            raise InputError("reader.pack needs a model that was trained to fill in several masks. Leave it out.")
        self.model.require()

    def signature(self) -> str:
        return f"pack={self.pack}" if self.pack > 1 else ""

    def method_changes(self, items: Sequence[Any]) -> dict[str, str]:
        change = "questions are packed by their most relevant window, and one with a doubtful answer is asked again"
        return {"packs-by-relevance": change} if self.pack > 1 else {}

    def fits(self, question: Question) -> bool:
        if not self._fit_together([question]):
            return False
        if self.pack == 1:
            return True
        # Room is kept for a pack of typical statements, so that every question on a passage gets the same windows.
        return self.model.fits(self._filled_template([_TYPICAL_STATEMENT] * self.pack, question), self.max_tokens)

    def prompt_text(self, question: Question) -> str:
        return self.model.render(self._prompt([question]))

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        answers = self._answer_in_packs(dict(enumerate(questions)), self.pack)
        unanswered = {place: question for place, question in enumerate(questions) if place not in answers}
        if len(unanswered) > len(questions) / 2:
            log.warning("Most packed questions had to be asked again alone, so reader.pack may be saving no time.")
        answers |= self._answer_in_packs(unanswered, size=1)
        return [answers[place] for place in range(len(questions))]

    def _answer_in_packs(self, questions: dict[int, Question], size: int) -> dict[int, Answer]:
        """The answers by place. A question that was asked alone always has one."""
        packs = list(self._packs(questions, size))
        prompts = [self._prompt(list(pack.values())) for pack in packs]
        replies = self.model.generate(prompts, Decoding(self.max_tokens * size))
        answers: dict[int, Answer] = {}
        for pack, (reply,) in zip(packs, replies, strict=True):
            if len(pack) == 1:
                (place,) = pack
                answers[place] = _only_answer(reply)
            else:
                answers |= self._trusted_answers(pack, reply)
        return answers

    def _trusted_answers(self, pack: Pack, reply: Completion) -> dict[int, Answer]:
        filled = _filled_masks(reply)
        if not reply.finished or len(filled) != len(pack):
            return {}  # an answer may be cut short, or stand in another's place
        trusted = {}
        for place, answer in zip(pack, filled, strict=True):
            if answer.score is None or answer.score >= self.pack_confidence:
                trusted[place] = answer
        return trusted

    def _packs(self, questions: dict[int, Question], size: int) -> Iterator[Pack]:
        """Group the questions by passage, in packs of at most `size` that fit the model."""
        open_packs: dict[str, Pack] = {}
        for place, question in questions.items():
            pack = open_packs.get(question.passage)
            if pack and (len(pack) == size or not self._fit_together([*pack.values(), question])):
                yield open_packs.pop(question.passage)
            open_packs.setdefault(question.passage, {})[place] = question
        yield from open_packs.values()

    def _fit_together(self, questions: Sequence[Question]) -> bool:
        return self.model.fits(self._prompt(questions), self.max_tokens)

    def _prompt(self, questions: Sequence[Question]) -> str:
        statements = [self._statement(question.text) for question in questions]
        return self._filled_template(statements, questions[0])

    def _statement(self, question: str) -> Statement:
        if question not in self._statements:  # a long passage asks for it once a window
            (self._statements[question],) = self.rewriter.rewrite([question])
        return self._statements[question]

    def _filled_template(self, statements: Sequence[Statement], question: Question) -> str:
        template, mask = self._format()
        masked = " ".join(statement.written(mask) for statement in statements)
        return fill(template, statement=masked, passage=question.passage, question=question.text)

    def _format(self) -> _Format:
        """The user's format, else the one that the model was trained with, else stock T5's."""
        objective = self.model.objective
        default = _Format(objective["template"], objective["mask"]) if "mask" in objective else _STOCK_FORMAT
        return _Format(self.template or default.template, self.mask or default.mask)


def _only_answer(reply: Completion) -> Answer:
    filled = _filled_masks(reply)
    return Answer(filled[0].text if filled else "", reply.confidence)


def _filled_masks(reply: Completion) -> list[Answer]:
    """Each span of a reply, with its own confidence if the backend tells that."""
    answers = []
    for place, span in enumerate(reply.text.split(BLANK)):
        confidence = math.exp(reply.span_logprobs[place]) if reply.span_logprobs else reply.confidence
        if span.strip():
            answers.append(Answer(span.strip(), confidence))
    return answers
