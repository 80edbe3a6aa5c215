"""Asks why the earliest event itself happened, with no inference between. The paper does not."""

from collections.abc import Sequence

from narrkit import Decoding, Model, Reader
from narrkit_edgar.chain import Chain
from narrkit_edgar.questions import WhyQuestion, find_characters

_OPENING = "Why"
"""Left to choose, a model also asks how, and the answer to that is the same event in more words."""


def ask_directly(model: Model, chain: Chain, window: Sequence[str], reader: Reader) -> WhyQuestion:
    (character,) = find_characters(["Who is the story about?"], window, reader)
    ((reply,),) = model.generate([chain.asking(_OPENING)], Decoding(max_tokens=36, one_line=True))
    asked, mark, _ = reply.text.partition("?")
    return WhyQuestion(f"{_OPENING} {asked if mark else 'did this happen'}?", character, window[0])
