"""Sections 3.1 and 3.2: mask spans in the shorter telling, to be predicted from the longer."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, Literal

from pydantic import PositiveInt

from narrkit import BLANK, Example, Harvest, InputError, Narrative, Objective, content_words, fill, sentences, slot
from narrkit_parrot.evidence import best_stretch
from narrkit_parrot.filters import Telling
from narrkit_parrot.spans import ENTITIES, PHRASES, RANDOM, ROLES, Annotator, Mark
from narrkit_parrot.statements import Share, Statement, check_format

Counts = Counter[tuple[str, str]]
Marked = tuple[str, list[Mark]]
"""A sentence and the spans in it that may be masked."""

_TYPE_MIX = {"what": 41.7, "who": 25.6, "when": 13.4, "where": 10.4, "why": 5.6, "how": 3.3}
_RANDOM_SPAN_WORDS = (1, 5)  # three on average, as in T5's own pre-training


@dataclass
class ParrotObjective(Objective):
    """PARROT's pre-training: typed masks over entities, roles and phrases, filled in from a parallel telling."""

    used_by = "reader=parrot"
    single_threaded = True
    published_shares: ClassVar = {("pairs", "kept"): 47.0} | {
        ("types", name): share for name, share in _TYPE_MIX.items()
    }

    annotator: Annotator = slot(Annotator, "spacy")
    entities: tuple[str, ...] = ENTITIES
    """The types of entity to mask."""
    roles: tuple[str, ...] = ROLES
    """The semantic roles to mask."""
    phrases: tuple[str, ...] = PHRASES
    """The kinds of phrase to mask."""
    random_spans: bool = False
    """Mask runs of words at random in their place."""
    reading: Literal["parallel", "single"] = "parallel"
    sentence_precision: Share = 0.7
    """The least ROUGE-1 precision of a sentence against the other telling."""
    span_precision: Share = 0.8
    """Likewise of a span."""
    segment_sentences: PositiveInt = 3
    """In one example."""
    masks: PositiveInt = 3
    """The most in one segment."""
    longest_span: PositiveInt = 20
    """In words."""
    evidence_words: PositiveInt = 220
    """A longer telling is cut to the stretch of this length that best matches the segment."""
    template: str = "{statement} {passage}"
    """With {statement} and {passage}."""
    mask: str = "{type} {blank}"
    """With {type} and {blank}."""

    def check(self) -> None:
        check_format(self.template, self.mask)
        if stray := [
            label
            for given, known in ((self.roles, ROLES), (self.phrases, PHRASES))
            for label in given
            if label not in known
        ]:
            raise InputError(f"Unknown span label '{stray[0]}'. Choices: {', '.join(ROLES + PHRASES)}.")

    def prepare(self, items: Sequence[Narrative], seed: int) -> Harvest:
        harvest, chance = Harvest(), random.Random(seed)
        told = [[_one_line(span.text) for span in sentences(item.text)] for item in items]
        evidence = [_one_line(item.parallel if self.reading == "parallel" else item.text) for item in items]
        tellings = list(map(Telling, evidence))
        aligned = [
            [text for text in own if telling.precision(text) >= self.sentence_precision]
            for own, telling in zip(told, tellings, strict=True)
        ]
        marks = self._marks(list(dict.fromkeys(text for own in aligned for text in own)), chance)
        for item, own, kept, passage in zip(items, told, aligned, evidence, strict=True):
            harvest.counts["sentences", "kept"] += len(kept)
            harvest.counts["sentences", "dropped: unlike the other telling"] += len(own) - len(kept)
            marked = [(text, marks[text] if text in kept else []) for text in own]
            examples = list(self._examples(marked, passage, item.story_id, chance, harvest.counts))
            verdict = "kept" if examples else "dropped: no span left" if passage else "dropped: no second telling"
            harvest.counts["pairs", verdict] += 1
            harvest.examples += examples
        return harvest

    def _marks(self, texts: list[str], chance: random.Random) -> dict[str, list[Mark]]:
        if self.random_spans:
            return {text: _random_marks(text, chance) for text in texts}
        wanted = {*self.entities, *self.roles, *self.phrases}
        found = self.annotator.annotate(texts)
        return {
            text: [mark for mark in marks if mark.label in wanted] for text, marks in zip(texts, found, strict=True)
        }

    def _examples(
        self, marked: list[Marked], evidence: str, story_id: str, chance: random.Random, counts: Counts
    ) -> Iterator[Example]:
        pending, evidence_sentences = iter(marked), sentences(evidence)
        while group := list(islice(pending, self.segment_sentences)):
            segment, candidates = _joined(group)
            if not candidates:
                continue
            passage = best_stretch(evidence_sentences, segment, self.evidence_words)
            chosen = self._choose(self._answerable(segment, candidates, Telling(passage), counts), chance, counts)
            if chosen:
                prompt = fill(self.template, statement=_masked(segment, chosen).written(self.mask), passage=passage)
                target = " ".join(f"{BLANK} {segment[mark.start : mark.end]}" for mark in chosen)
                yield Example(prompt, target, story_id)

    def _answerable(self, segment: str, marks: list[Mark], evidence: Telling, counts: Counts) -> list[Mark]:
        kept = []
        for mark in marks:
            text = segment[mark.start : mark.end]
            if len(text.split()) > self.longest_span or not content_words(text):
                counts["spans", "dropped: too long, or only function words"] += 1
            elif (
                evidence.contains(text)
                if mark.source == "entities"
                else evidence.precision(text) >= self.span_precision
            ):
                kept.append(mark)
            else:
                counts["spans", "dropped: not in the other telling"] += 1
        return kept

    def _choose(self, marks: list[Mark], chance: random.Random, counts: Counts) -> list[Mark]:
        """Marks that neither overlap nor touch, drawn evenly from the three sources as the paper's were."""
        sources = Counter(mark.source for mark in marks)
        chosen: list[Mark] = []
        for mark in sorted(marks, key=lambda mark: chance.expovariate(1 / sources[mark.source])):
            if len(chosen) < self.masks and all(mark.end + 1 < one.start or one.end + 1 < mark.start for one in chosen):
                chosen.append(mark)
                counts.update([("spans", "kept"), ("types", mark.type), ("sources", mark.source)])
            else:
                counts["spans", "dropped: overlaps, or the segment is full"] += 1
        return sorted(chosen)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _joined(group: list[Marked]) -> Marked:
    segment, marks = "", []
    for text, own in group:
        marks += [Mark(len(segment) + mark.start, len(segment) + mark.end, mark.label) for mark in own]
        segment += f"{text} "
    return segment.rstrip(), marks


def _masked(segment: str, marks: list[Mark]) -> Statement:
    starts, ends = [0, *(mark.end for mark in marks)], [*(mark.start for mark in marks), len(segment)]
    text = BLANK.join(segment[start:end] for start, end in zip(starts, ends, strict=True))
    return Statement(text, tuple(mark.type for mark in marks))


def _random_marks(text: str, chance: random.Random) -> list[Mark]:
    found = list(re.finditer(r"\w+", text))
    runs = [found[start : start + chance.randint(*_RANDOM_SPAN_WORDS)] for start in range(len(found))]
    return [Mark(run[0].start(), run[-1].end(), RANDOM) for run in chance.sample(runs, min(len(runs), 3))]
