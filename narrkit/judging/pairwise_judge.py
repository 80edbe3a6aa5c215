"""A language model as the judge of two stories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import PositiveInt

from narrkit.core.errors import NarrkitError, first_line
from narrkit.core.interfaces import Component
from narrkit.core.records import Chat, Completion, Decoding
from narrkit.evaluators.judge import replies_to
from narrkit.judging.verdicts import verdict_in
from narrkit.models.model import Model

_LOCAL_BATCH_SIZE = 5


@dataclass
class PairwiseJudge(Component):
    """Asks a language model which of two stories it prefers, for `narrkit judge`."""

    KIND = "judge"

    model: Model = Model.default("")
    """Any local or served model. There is no default, since a small one may judge no better than chance."""
    max_tokens: PositiveInt = 512
    """The token limit of a reply. One that reaches it is no verdict."""
    one_line: bool = False
    """End a reply at its first line. This is far faster for a model that gives its letter and then explains it."""

    def check(self) -> None:
        if self.model.id:
            self.model.require()

    @property
    def batch_size(self) -> int:
        """The prompts that run at once, and so the most whose replies a stopped job has not saved."""
        return getattr(self.model.backend, "concurrency", _LOCAL_BATCH_SIZE)

    def ask(self, prompts: Sequence[Chat], seed: int) -> list[dict[str, Any]]:
        """For each prompt its `verdict`, with the `reply` or else the `error` that prevented one."""
        fitting = [prompt for prompt in prompts if self.model.fits(prompt, self.max_tokens)]
        decoding = Decoding(self.max_tokens, seed=seed, one_line=self.one_line)
        replies = dict(zip(fitting, replies_to(self.model, fitting, decoding), strict=True))
        too_long = NarrkitError(
            "The prompt is too long for the model. Raise model.max_input, or lower judge.max_tokens."
        )
        return [_record_of(replies.get(prompt, too_long)) for prompt in prompts]


def _record_of(reply: Completion | NarrkitError) -> dict[str, Any]:
    if isinstance(reply, NarrkitError):
        return {"verdict": None, "error": first_line(reply)}
    # A reply that was cut off may have been about to change its mind, or its "A" may be an article.
    verdict = verdict_in(reply.text) if reply.finished else None
    return {"verdict": verdict, "reply": reply.raw or reply.text, "finished": reply.finished}
