"""A span-picking model as a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import PositiveInt

from narrkit.core.errors import InputError
from narrkit.core.interfaces import Reader
from narrkit.core.records import Answer, Question, Span
from narrkit.models.batching import in_batches
from narrkit.models.model import Model

_BATCH_TOKENS = 2048


@dataclass
class ExtractiveReader(Reader):
    """Picks a span of the passage with a model trained on SQuAD."""

    model: Model = Model.default("deepset/roberta-base-squad2")
    max_tokens: PositiveInt = 64
    """The longest reply."""

    def check(self) -> None:
        self.model.require({"heads"})

    def fits(self, question: Question) -> bool:
        return len(self._encode(question).input_ids) <= self.model.tokenizer.limit

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        encoded = [(question, self._encode(question)) for question in questions]
        if any(len(tokens.input_ids) > self.model.tokenizer.limit for _, tokens in encoded):
            raise InputError(f"A passage is too long for {self.model.id}. Call `narrkit.read`, which splits it.")
        return in_batches(self._answer_batch, encoded, lambda pair: len(pair[1].input_ids), _BATCH_TOKENS)

    def _encode(self, question: Question) -> Any:
        tokenizer = self.model.tokenizer
        return tokenizer.hf(question.text, question.passage, split_special_tokens=True)

    def _answer_batch(self, batch: list[tuple[Question, Any]]) -> list[Answer]:
        import torch
        from transformers import AutoModelForQuestionAnswering

        network = self.model.network(AutoModelForQuestionAnswering)
        inputs = self.model.tokenizer.hf.pad(
            [dict(tokens) for _, tokens in batch], padding_side="right", return_tensors="pt"
        )
        with torch.inference_mode():
            output = network(**inputs.to(network.device))
        rows = zip(batch, output.start_logits.float().cpu(), output.end_logits.float().cpu(), strict=True)
        return [self._best_span(question, tokens, starts, ends) for (question, tokens), starts, ends in rows]

    def _best_span(self, question: Question, tokens: Any, start_logits: Any, end_logits: Any) -> Answer:
        in_passage = [position for position, part in enumerate(tokens.sequence_ids()) if part == 1]
        if not in_passage:
            return Answer("", 0.0)
        # Position 0 means "no answer". It takes its share of the probability but is never chosen.
        starts, ends = (logits[[0, *in_passage]].softmax(0)[1:] for logits in (start_logits, end_logits))
        spans = starts.outer(ends).triu().tril(self.max_tokens - 1)
        first, last = (in_passage[index] for index in divmod(int(spans.argmax()), len(in_passage)))
        span = Span.of(question.passage, tokens.token_to_chars(first).start, tokens.token_to_chars(last).end)
        return Answer(" ".join(span.text.split()), float(spans.max()), (span,))
