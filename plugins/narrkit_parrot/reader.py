"""Section 3.3: a question is answered by filling in the mask of its statement."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import PositiveInt

from narrkit import BLANK, Answer, Decoding, Model, Question, Reader, check_template, fill, slot
from narrkit_parrot.statements import Rewriter, Statement

# T5 learnt to answer in this format, and a mask token in the question only confuses it.
_STOCK_FORMAT = {"template": "question: {statement} context: {passage}", "mask": "{type}"}


@dataclass
class ParrotReader(Reader):
    """PARROT: turns the question into a statement with a typed mask, and has a T5 model fill it in."""

    model: Model = Model.default("google-t5/t5-base", adapter="parrot-t5-base")
    rewriter: Rewriter = slot(Rewriter, "rules")
    template: str | None = None
    """With {statement} and {passage}, and perhaps {question}. By default, the one that the model was trained with."""
    mask: str | None = None
    """With {type} and {blank}. By default, likewise."""
    max_tokens: PositiveInt = 64

    _statements: dict[str, Statement] = field(default_factory=dict, init=False, repr=False, compare=False)

    def check(self) -> None:
        template, mask = self._format
        check_template(template, ["statement", "passage"], ["question"])
        check_template(mask, [], ["type", "blank"])
        self.model.require()

    def fits(self, question: Question) -> bool:
        return self.model.fits(self._prompt(question), self.max_tokens)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        replies = self.model.generate([self._prompt(question) for question in questions], Decoding(self.max_tokens))
        return [Answer(_first_span(reply.text), math.exp(reply.logprob)) for (reply,) in replies]

    @property
    def _format(self) -> tuple[str, str]:
        trained = self.model.objective
        if "mask" not in trained:
            trained = _STOCK_FORMAT
        return self.template or trained["template"], self.mask or trained["mask"]

    def _prompt(self, question: Question) -> str:
        if question.text not in self._statements:  # a long passage asks for it once a window
            (self._statements[question.text],) = self.rewriter.rewrite([question.text])
        template, mask = self._format
        statement = self._statements[question.text].written(mask)
        return fill(template, statement=statement, passage=question.passage, question=question.text)


def _first_span(reply: str) -> str:
    return next(filter(None, map(str.strip, reply.split(BLANK))), "")
