"""Asks why the earliest event itself happened, with no inference between."""

from collections.abc import Sequence

from narrkit import Decoding, Model, Reader
from narrkit_edgar.additions.chain import Chain
from narrkit_edgar.additions.characters import find_characters
from narrkit_edgar.question_generation import WhyQuestion

# Left to choose, a model also asks how, and the answer to that is the same event in more words.
_OPENING = "Why"
_FALLBACK = "Why did this happen?"
_DECODING = Decoding(max_tokens=36, one_line=True)


def ask_directly(model: Model, chain: Chain, window: Sequence[str], reader: Reader) -> WhyQuestion:
    """The model's own why-question about the first sentence of the window."""
    (replies,) = model.generate([chain.asking(_OPENING)], _DECODING)
    reply = replies[0].text.removeprefix(f"{_OPENING} ")  # a served model may write the whole question
    asked, question_mark, _ = reply.partition("?")
    return as_why_question(f"{_OPENING} {asked}?" if question_mark else _FALLBACK, window, reader)


def as_why_question(text: str, window: Sequence[str], reader: Reader) -> WhyQuestion:
    (character,) = find_characters(["Who is the story about?"], window, reader)
    return WhyQuestion(text, character, premise=window[0])
