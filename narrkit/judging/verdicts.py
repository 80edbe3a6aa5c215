"""Finds which of two stories a judge's reply prefers. Whatever is unclear is no verdict."""

import re
from collections.abc import Mapping
from typing import Literal

from narrkit.text.final_answer import without_markup

Verdict = Literal["A", "B", "tie"]
Verdicts = Mapping[tuple[str, str], Verdict | None]
"""By an ordered pair's id and a question's name."""

_LETTERS: dict[str, Verdict] = {"a": "A", "b": "B"}
_FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE

_STORY = r"""[(\["']* (?:(?:story|option)[ ])? [(\["']* ([ab]) \b [)\]"']*"""
# What may follow a choice. It rules out the article in "A close call", and "A or B".
_END = r"(?= [ ]*$ | [.!](?!\w) | ,?[ ](?:because|since|over[ ]story)\b | ,[ ]as\b | [ ][-–—][ ] )"
_SENTENCE_START = r"(?:^ | [.!:][ ] | ,[ ](?=so[ ])) (?:(?:overall|so|therefore|thus|however|I[ ]think),?[ ])?"

_ONLY_A_TIE = re.compile(r"\W*tie\W*", re.IGNORECASE)
_DECLARED = re.compile(
    rf"""{_SENTENCE_START}
    (?: (?:(?:the|my)[ ])? (?:(?:final|best|correct)[ ])? (?:answer|verdict|winner|choice|preference|better[ ]story)
        (?:[ ]is:?|:)
      | I[ ](?:would[ ])? (?:choose|pick|prefer)
    ) \s* {_STORY} {_END}""",
    _FLAGS,
)
_NAMED_ALONE = re.compile(rf"(?:^ | [.!;][ ]) {_STORY} {_END}", _FLAGS)
_PRAISED = re.compile(
    rf"""{_SENTENCE_START} (?:story[ ]|(?=[ab][ ]is\b)) ([ab]) (?:['’]s[ ]\w+)?
    (?:[ ](?:is|seems|has|makes?|occur|follows|in|of|a|the|much|far|slightly|clearly))*
    [ ](?:better|best|stronger|superior|higher[ ]quality|more[ ](?:plausible|coherent|enjoyable|logical|sense))\b
    (?![^.!\n]* (?:\? | \b(?:but|while|whereas|although|though)\b))  # and the sentence does not take it back
    """,
    _FLAGS,
)


def verdict_in(reply: str) -> Verdict | None:
    """The story that the reply last declares its choice, or else the only one that it names alone or calls better."""
    text = "\n".join(line.strip() for line in without_markup(reply).splitlines())
    if _ONLY_A_TIE.fullmatch(text):
        return "tie"
    declared = _DECLARED.findall(text)
    if declared:
        return _LETTERS[declared[-1].lower()]
    letters = {letter.lower() for letter in _NAMED_ALONE.findall(text) + _PRAISED.findall(text)}
    return _LETTERS[letters.pop()] if len(letters) == 1 else None
