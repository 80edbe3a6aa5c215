"""A plugin as a stranger would write it."""

from dataclasses import dataclass

import narrkit


@dataclass
class Opener(narrkit.Reader):
    """Answers with how the sentence most like the question opens."""

    words: int = 1

    def answer(self, questions):
        return [narrkit.Answer(" ".join(_nearest(question).split()[: self.words])) for question in questions]


def _nearest(question):
    asked = set(narrkit.words(question.text))
    lines = [span.text for span in narrkit.sentences(question.passage)]
    return max(lines, key=lambda line: len(asked.intersection(narrkit.words(line))))


@narrkit.hookimpl
def narrkit_components():
    return {"opener": Opener}
