"""Drafts true/false statements on a story from the templates of EDGAR's appendix A.5."""

import random
import re

from narrkit.text.names import names
from narrkit.text.sentences import sentences
from narrkit.text.words import content_words

STATEMENTS_A_STORY = 7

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


def draft_statements(story: str, chance: random.Random) -> list[str]:
    """Seven drafts for a person to correct, each from another template if the story has enough events."""
    events = [f"“{' '.join(span.text.split())}”" for span in sentences(story)]
    cast, things = names(story), [thing for thing in _THING.findall(story) if content_words(thing)]
    drafts: dict[str, None] = {}
    for _ in range(STATEMENTS_A_STORY):  # a short story needs some templates more than once
        for template in chance.sample(_TEMPLATES, len(_TEMPLATES)):
            needed = 3 if "{k}" in template else 2 if "{j}" in template else 1
            if needed <= len(events) and (things or "{thing}" not in template):
                drawn = [events[place] for place in sorted(chance.sample(range(len(events)), needed))]
                fields = {
                    "character": chance.choice(cast or ["The main character"]),
                    "thing": chance.choice(things or [""]),
                }
                subject = chance.choice([*cast, *(f"the {thing}" for thing in things)] or ["the main character"])
                drafts[template.format(subject=subject, **fields, **dict(zip("ijk", drawn, strict=False)))] = None
    return list(drafts)[:STATEMENTS_A_STORY]
