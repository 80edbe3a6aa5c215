"""How each list-in, list-out kind is tried: what it is given, and what it must give back."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from narrkit.core.interfaces import Evaluator, Generator, Reader
from narrkit.core.records import Answer, Completion, Decoding, Ending, Prediction, Question, Step, Story
from narrkit.models.model import Backend, Model
from narrkit.qa.reading import read

# In no order of length or of the alphabet, so that a component that sorts its input is caught.
SAMPLES = (
    ("Petra owned the mill. A flood broke its wheel.", "Who owned the mill?", "Petra"),
    ("The twins dug a well one summer. They struck a chest of spoons.", "What did they strike?", "a chest of spoons"),
    ("Idris flew kites.", "What did Idris fly?", "kites"),
)
FOREIGN = (
    "Zoë Muñoz lost her goat 🐐 in Łódź. “Çà et là,” she sighed, and wrote 山.",
    "Who lost her goat?",
    "Zoë Muñoz",
)
LONG = (
    " ".join(f"On day {day} the ferry crossed the grey river." for day in range(2000)),
    "What crossed on day 7?",
    "",
)

Sample = tuple[str, str, str]


@dataclass(frozen=True)
class Trial:
    method: str
    item: Callable[[Sample], Any]
    call: Callable[[Sequence[Any]], Any]
    fault: Callable[[Any, Any], str | None]
    """What is wrong with the result for an item, if anything."""
    gist: Callable[[Any], object]
    """The part of a result that must not depend on rounding."""
    call_long: Callable[[Sequence[Any]], Any] | None = None


def trial_for(component: object, model: str) -> Trial | None:
    if isinstance(component, Reader):
        return Trial("answer", _question, component.answer, _in_answer, _text, lambda items: read(component, items))
    if isinstance(component, Generator):
        return Trial("generate", _ending, lambda endings: _generate(component, endings), _in_story, _text)
    if isinstance(component, Evaluator):
        return Trial("score", _prediction, component.score, _in_scores, _rounded)
    if isinstance(component, Backend):
        samples = "sampling" in component.abilities
        decoding = Decoding(max_tokens=4, count=1 + samples, temperature=0.001 if samples else 0.0)
        return Trial(
            "generate",
            lambda sample: sample[0],
            lambda prompts: component.generate(Model(model, backend=component), prompts, decoding),
            lambda prompt, replies: _in_replies(replies, decoding.count),
            lambda replies: replies[0].text,
        )
    return None


def _question(sample: Sample) -> Question:
    return Question(sample[1], sample[0], references=(sample[2],))


def _ending(sample: Sample) -> Ending:
    return Ending(f'{sample[0]}\n  "At last," she said', seed=7)


def _prediction(sample: Sample) -> Prediction:
    """Both an answer and a story, so that it suits an evaluator of either."""
    passage, question, answer = sample
    story = Story.backward(answer or passage[:50], [Step(passage, question)])
    return Prediction(story.text, (answer,), _question(sample), story)


def _generate(generator: Generator, endings: Sequence[Ending]) -> list[Story]:
    return generator.generate(endings, on_step=lambda ending, step: None)


def _text(result: Answer | Story) -> str:
    return result.text


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in scores.items()}


def _in_answer(question: Question, answer: Any) -> str | None:
    if not isinstance(answer, Answer) or not isinstance(answer.text, str):
        return f"It gave {answer!r:.60}. Give narrkit.Answer(text)."
    if answer.score is not None and not 0 <= answer.score <= 1:
        return f"It gave the score {answer.score}. Give a confidence from 0 to 1, or None."
    if any(question.passage[span.start : span.end] != span.text for span in answer.evidence):
        return "Its evidence is not the passage's text at those offsets. Count characters, and use narrkit.Span.of."
    if "\ufffd" in answer.text or "Ã" in answer.text:
        return f"It garbled a letter, in {answer.text!r:.60}. Keep text as str, or encode it as UTF-8."
    return None


def _in_story(ending: Ending, story: Any) -> str | None:
    if not isinstance(story, Story):
        return f"It gave {story!r:.60}. Give a narrkit.Story."
    if story.ending != ending.text or not story.text.endswith(ending.text):
        return "A story does not end with its own ending, to the character. Build it with narrkit.Story.backward."
    return None


def _in_scores(prediction: Prediction, scores: Any) -> str | None:
    try:
        is_sound = all(isinstance(name, str) and math.isfinite(value) for name, value in scores.items())
    except (AttributeError, TypeError):
        is_sound = False
    return None if is_sound else f"It gave {scores!r:.60}. Give a dict of finite numbers by name, or an empty one."


def _in_replies(replies: Any, count: int) -> str | None:
    if isinstance(replies, list) and len(replies) == count and all(isinstance(one, Completion) for one in replies):
        return None
    return f"It gave {replies!r:.60} for a prompt. Give a list of decoding.count narrkit.Completions."
