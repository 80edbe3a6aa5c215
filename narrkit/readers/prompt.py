"""A language model as a reader."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from narrkit.core.interfaces import Reader
from narrkit.core.records import Answer, Chat, Decoding, Question
from narrkit.models.model import Model
from narrkit.text.templates import check_template, fill

_FLAN = "{passage}\n\nAnswer this question based on the story: {question}"
T5_TEMPLATE = "question: {question} context: {passage}"
_CHAT = "{passage}\n\nAnswer this question about the story in a few words: {question}"
_PLAIN = "Story: {passage}\n\nQuestion: {question}\nAnswer:"


@dataclass
class PromptReader(Reader):
    """Asks a language model, with the template that suits its family or with yours."""

    model: Model = Model.default("google/flan-t5-base")
    template: str | None = None
    """With {passage} and {question}."""
    max_tokens: PositiveInt = 64
    """The longest reply."""
    beams: PositiveInt = 1
    """1 is greedy."""

    def check(self) -> None:
        if self.template is not None:
            check_template(self.template, ["passage", "question"])
        self.model.require(self._decoding.needs)

    def fits(self, question: Question) -> bool:
        return self.model.fits(self._prompt(question), self.max_tokens)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        replies = self.model.generate([self._prompt(question) for question in questions], self._decoding)
        return [Answer(reply.text, math.exp(reply.logprob)) for (reply,) in replies]

    @property
    def _decoding(self) -> Decoding:
        return Decoding(self.max_tokens, beams=self.beams, one_line=True)

    def _prompt(self, question: Question) -> Chat:
        return Chat(fill(self.template or self._own_template(), passage=question.passage, question=question.text))

    def _own_template(self) -> str:
        if self.model.backend.served:
            return _CHAT
        if "{question}" in (trained := self.model.objective.get("template", "")):
            return trained
        checkpoint = self.model.checkpoint
        if not checkpoint.is_seq2seq:
            return _CHAT if self.model.tokenizer.hf.chat_template else _PLAIN
        # The original T5 learnt SQuAD in its own format. Flan is built on T5 v1.1, whose layers are gated.
        return _FLAN if "gated" in checkpoint.config.get("feed_forward_proj", "") else T5_TEMPLATE
