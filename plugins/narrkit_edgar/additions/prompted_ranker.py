"""Ranks by asking a chat model, which needs no likelihoods and so suits a served one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Chat, Decoding, Model
from narrkit_edgar.ranking import Ranker

_REQUEST = """\
Each of these openings is followed by the same text: {following}

{openings}

Which opening makes the most coherent story? Its events should be in order, contradict nothing, and lead to that text \
without repeating it. End your reply with a line of the form "Best: NUMBER"."""
_CHOICE = re.compile(r"Best\W{0,6}(?:opening\W{0,3})?(\d{1,9})", re.IGNORECASE)
_DECODING = Decoding(max_tokens=400)


@dataclass
class PromptedRanker(Ranker):
    """Shows a chat model all the candidates at once. The one that it picks scores 1, and the others 0."""

    model: Model = Model.default("HuggingFaceTB/SmolLM3-3B")
    """A strong chat model. One of 3B parameters picks no better than chance."""

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        if len(events) < 2:
            return [1.0] * len(events)
        openings = "\n".join(f"{number}. {event}" for number, event in enumerate(events, start=1))
        request = _REQUEST.format(following=" ".join(window), openings=openings)
        ((reply,),) = self.model.generate([Chat(request)], _DECODING)
        picked = [int(number) for number in _CHOICE.findall(reply.text)[-1:]]
        return [float(number in picked) for number in range(1, len(events) + 1)]
