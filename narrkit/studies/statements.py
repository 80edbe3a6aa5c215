"""Drafts an entropy study's true/false statements (EDGAR's appendix A.5)."""

import random
import re

from narrkit.text.names import names
from narrkit.text.sentences import sentences
from narrkit.text.words import content_words

_STATEMENTS_PER_STORY = 7

# Events i, j and k are in the story's order. The appendix lists the removal of one event twice.
_TEMPLATES = (
    "The event {j} depends on the event {i}",
    "The event {i} depends on the event {j}",
    "The event {j} contradicts what is said in {i}",
    "If {i} had happened after {j}, that would have prevented {k}",
    "Without {i}, the event {k} would have happened before {j}",
    "The {thing} is mentioned, outright or not, before {j}",
    "{character} could be removed, and the story would still make sense.",
    "The event {i} could be removed, and the story would still make sense.",
    "Everything from {i} to {k} could be removed, and the story would still make sense.",
    "The event {i} changes something about {subject}.",
)
_THING = re.compile(
    r"\b(?:[Tt]he|[Aa]n?|[Hh]is|[Hh]er|[Tt]heir) ([a-z]{3,})\b(?= ?[.,;!?]| (?:of|in|on|to|and|was|had|at|for)\b)"
)


def draft_statements(story: str, rng: random.Random) -> list[str]:
    """Seven drafts for a person to correct, each from another template if the story has enough events."""
    events = [f"“{' '.join(span.text.split())}”" for span in sentences(story)]
    characters = names(story)
    things = list(filter(content_words, _THING.findall(story)))
    drafts = []
    for _ in range(_STATEMENTS_PER_STORY):  # a short story needs some templates more than once
        for template in rng.sample(_TEMPLATES, len(_TEMPLATES)):
            if _events_in(template) > len(events) or ("{thing}" in template and not things):
                continue
            draft = _fill_in(template, events, characters, things, rng)
            if draft not in drafts:
                drafts.append(draft)
    return drafts[:_STATEMENTS_PER_STORY]


def _events_in(template: str) -> int:
    if "{k}" in template:
        return 3
    return 2 if "{j}" in template else 1


def _fill_in(template: str, events: list[str], characters: list[str], things: list[str], rng: random.Random) -> str:
    places = sorted(rng.sample(range(len(events)), _events_in(template)))
    fields = {letter: events[place] for letter, place in zip("ijk", places, strict=False)}
    fields["character"] = rng.choice(characters or ["The main character"])
    fields["thing"] = rng.choice(things or [""])
    subjects = characters + [f"the {thing}" for thing in things]
    fields["subject"] = rng.choice(subjects or ["the main character"])
    return template.format(**fields)
