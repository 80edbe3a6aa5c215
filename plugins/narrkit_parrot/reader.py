"""Section 3.3: a question is answered by filling in the mask of its statement."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import PositiveInt

from narrkit import BLANK, Answer, Decoding, InputError, Model, Question, Reader, check_template, fill, slot
from narrkit_parrot.statements import Rewriter, Statement

log = logging.getLogger("narrkit.parrot")

# T5 learnt to answer in this format, and a mask token in the question only confuses it.
_STOCK_FORMAT = {"template": "question: {statement} context: {passage}", "mask": "{type}"}

_TYPICAL_STATEMENT = Statement(f"The young man went back to the old house in the village because {BLANK}.", ("why",))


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
    """The longest reply."""
    pack: PositiveInt = 1
    """How many questions may share one pass over their passage. One can then give away another's answer."""

    _statements: dict[str, Statement] = field(default_factory=dict, init=False, repr=False, compare=False)

    def check(self) -> None:
        template, mask = self._format
        check_template(template, ["statement", "passage"], ["question"])
        check_template(mask, [], ["type", "blank"])
        if self.pack > 1 and ("{blank}" not in mask or "{question}" in template):
            raise InputError("reader.pack needs a model that was trained to fill in several masks. Leave it out.")
        self.model.require()

    def signature(self) -> str:
        return f"pack={self.pack}" if self.pack > 1 else ""

    def fits(self, question: Question) -> bool:
        # Room is kept for a pack of typical statements, so that every question on a passage gets the same windows.
        typical = self._written([_TYPICAL_STATEMENT] * self.pack, question)
        return self._fit([question]) and (self.pack == 1 or self.model.fits(typical, self.max_tokens))

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        answers: dict[int, Answer] = {}
        for size in dict.fromkeys((self.pack, 1)):  # a pack that comes back short is asked again one by one
            pending = {index: question for index, question in enumerate(questions) if index not in answers}
            packs = list(self._packs(pending, size))
            prompts = [self._prompt([questions[index] for index in pack]) for pack in packs]
            replies = self.model.generate(prompts, Decoding(self.max_tokens * size))
            for pack, (reply,) in zip(packs, replies, strict=True):
                spans = list(filter(None, map(str.strip, reply.text.split(BLANK))))
                if len(spans) == len(pack) or len(pack) == 1:
                    filled = zip(pack, [*spans, ""], strict=False)
                    answers |= {index: Answer(span, math.exp(reply.logprob)) for index, span in filled}
                else:
                    log.warning("The model left masks of a pack unfilled, so reader.pack may be slowing it down.")
        return [answers[index] for index in range(len(questions))]

    def _packs(self, questions: dict[int, Question], size: int) -> Iterator[list[int]]:
        open_packs: dict[str, list[int]] = defaultdict(list)
        for index, question in questions.items():
            pack = open_packs[question.passage]
            if pack and (len(pack) == size or not self._fit([questions[one] for one in (*pack, index)])):
                yield open_packs.pop(question.passage)
            open_packs[question.passage].append(index)
        yield from open_packs.values()

    def _fit(self, questions: Sequence[Question]) -> bool:
        return self.model.fits(self._prompt(questions), self.max_tokens)

    @property
    def _format(self) -> tuple[str, str]:
        trained = self.model.objective
        if "mask" not in trained:
            trained = _STOCK_FORMAT
        return self.template or trained["template"], self.mask or trained["mask"]

    def _prompt(self, questions: Sequence[Question]) -> str:
        for question in questions:
            if question.text not in self._statements:  # a long passage asks for it once a window
                (self._statements[question.text],) = self.rewriter.rewrite([question.text])
        return self._written([self._statements[question.text] for question in questions], questions[0])

    def _written(self, statements: Sequence[Statement], question: Question) -> str:
        template, mask = self._format
        masked = " ".join(statement.written(mask) for statement in statements)
        return fill(template, statement=masked, passage=question.passage, question=question.text)
