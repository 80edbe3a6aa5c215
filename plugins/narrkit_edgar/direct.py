"""Asks why the earliest event itself happened, with no inference between. The paper does not."""

import re
from collections.abc import Sequence

from narrkit import Chat, Decoding, Model, Reader
from narrkit_edgar.questions import WhyQuestion, find_characters, in_mid_sentence

_PAST_PERFECT = re.compile(
    r"(?P<subject>(?!(?:At|In|On|After|Before|When|One|Last|Years?) )(?:[\w'’-]+ ){1,5}?)had "
    r"(?P<rest>(?:\w+ly |been |\w+ed\b|\w+en\b|\w+[dtn]\b).*?)(?:[,;]| and | but | because | while |[.!]$)"
)
_OPENS_CLAUSE = re.compile(r"\b(?:that|who|which|when|he|she|they|\w+ed) $|\b(?:that|who|which) ")
_EXAMPLES = (
    ("Nils sold his boat and moved inland.", "Why did Nils sell his boat?"),
    ('"Let him go," said the queen at last.', "Why did the queen let him go?"),
    ("By spring, the well was dry.", "Why was the well dry?"),
)


def ask_directly(model: Model, window: Sequence[str], reader: Reader) -> WhyQuestion:
    (character,) = find_characters(["Who is the story about?"], window, reader)
    return WhyQuestion(_turned_around(window[0]) or _written(model, window[0]), character, window[0])


def _turned_around(event: str) -> str | None:
    """Most answers are of the form "X had ...", which needs no model."""
    match = _PAST_PERFECT.match(event)
    if not match or _OPENS_CLAUSE.search(match["subject"]):
        return None
    return f"Why had {in_mid_sentence(match['subject'])}{match['rest']}?"


def _written(model: Model, event: str) -> str:
    request = Chat(event, "Ask why it happened, in one short question.", _EXAMPLES, opening="Why")
    ((reply,),) = model.generate([request], Decoding(max_tokens=24, one_line=True))
    asked, is_question, _ = reply.text.partition("?")
    return f"Why {asked}?" if is_question else "Why did this happen?"
