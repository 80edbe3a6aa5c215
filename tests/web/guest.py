"""A plugin in one file, whose components need no model."""

import os
import time
from dataclasses import dataclass

import narrkit


@dataclass
class Guest(narrkit.Reader):
    """Answers with the sentence that has most of the question's words, unless the question tells it otherwise."""

    def answer(self, questions):
        if questions[0].text == "Wait":
            time.sleep(600)
        if questions[0].text == "Crash":
            os._exit(1)
        if questions[0].text == "Fail":
            raise RuntimeError("the <b>reader</b> broke")
        return narrkit.load(narrkit.Reader, "tfidf").answer(questions)


@dataclass
class Counting(narrkit.Generator):
    """Each of its two steps names the sentence after it."""

    steerable = True

    def generate(self, endings, on_step=None):
        (ending,), steps = endings, []
        for number in (1, 2):
            following = steps[-1].text if steps else "the end."
            texts = [f"{name} came before {following}" for name in ("Rain", "Snow")]
            candidates = tuple(narrkit.Candidate(text, f"Why {number}?", 0.0) for text in texts)
            steps.append(on_step(ending, narrkit.Step(texts[0], f"Why {number}?", candidates)))
        return [narrkit.Story.backward(ending.text, steps)]


@dataclass
class Asker(narrkit.Questioner):
    """Asks for the first two words after the heading, and takes their sentence as the answer."""

    def write(self, requests):
        sentences = [narrkit.sentences(request.passage.split("\n\n")[1])[0].text for request in requests]
        return [narrkit.WrittenQuestion(f"Who {text.split(' ', 2)[2][:-1]}?", text) for text in sentences]
