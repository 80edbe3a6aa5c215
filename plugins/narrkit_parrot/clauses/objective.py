"""Parallel reading with statements that look like rewritten questions. The paper does not have this."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import PositiveInt

from narrkit import (
    Example,
    Harvest,
    Narrative,
    Objective,
    content_words,
    load_pipeline,
    require_pipeline,
    sentences,
    words,
)
from narrkit_parrot.clauses.finding import find_clauses
from narrkit_parrot.clauses.links import link
from narrkit_parrot.clauses.masking import find_clozes
from narrkit_parrot.clozes import Cloze, in_groups, written
from narrkit_parrot.evidence import stretch_around
from narrkit_parrot.statements import Share, check_format

_LONGEST_ANSWER = 22


@dataclass
class ClauseObjective(Objective):
    """Parallel reading in short clauses, with causes, outcomes and feelings among the masks."""

    used_by = "reader=parrot"
    single_threaded = True

    pipeline: str = "en_core_web_sm"
    """A spaCy pipeline's name or folder."""
    likeness: Share = 0.45
    """How alike two clauses must be to count as one event."""
    keep: dict[str, Share] = field(
        default_factory=lambda: {"character": 0.12, "object": 0.2, "place": 0.5, "action": 0.5, "outcome": 0.35}
    )
    """The share kept of each common sort of mask, so that they do not swamp causes and feelings."""
    masks: PositiveInt = 3
    """The most in one example."""
    evidence_words: PositiveInt = 100
    """About how long an example's passage is."""
    template: str = "question: {statement} context: {passage}"
    """With {statement} and {passage}."""
    mask: str = "{type} {blank}"
    """With {type} and {blank}."""

    def check(self) -> None:
        check_format(self.template, self.mask)
        require_pipeline(self.pipeline)

    def prepare(self, items: Sequence[Narrative], seed: int) -> Harvest:
        harvest, chance = Harvest(), random.Random(seed)
        language = load_pipeline(self.pipeline)
        pairs = [
            (" ".join(one.text.split()), " ".join(one.parallel.split()), one.story_id) for one in items if one.parallel
        ]
        harvest.counts["pairs", "dropped: no second telling"] += len(items) - len(pairs)
        texts = list(dict.fromkeys(text for one, other, _ in pairs for text in (one, other)))
        with language.memory_zone():
            docs = language.pipe(texts, disable=["ner"], batch_size=4)
            parsed = {text: link(find_clauses(doc)) for text, doc in zip(texts, docs, strict=True)}
            asked: set[tuple[str, str]] = set()
            for shorter, longer, story_id in pairs:
                before = len(harvest.examples)
                for told, evidence in ((shorter, longer), (longer, shorter)):
                    clozes = find_clozes(parsed[told], parsed[evidence], self.likeness)
                    kept = [cloze for cloze in clozes if self._keeps(cloze, asked, chance, harvest)]
                    harvest.examples += [
                        self._example(group, evidence, story_id, chance)
                        for group in in_groups(kept, self.masks, 5 * self.evidence_words)
                    ]
                harvest.counts["pairs", "kept" if len(harvest.examples) > before else "dropped: no mask"] += 1
        return harvest

    def _keeps(self, cloze: Cloze, asked: set[tuple[str, str]], chance: random.Random, harvest: Harvest) -> bool:
        answer = content_words(cloze.answer)
        if (
            not answer
            or len(words(cloze.answer)) > _LONGEST_ANSWER
            or cloze.end - cloze.start > 4 * self.evidence_words
        ):
            verdict = "dropped: answer empty, long or far off"
        elif len(answer & content_words(cloze.statement.text)) > len(answer) / 2:
            verdict = "dropped: statement gives it away"
        elif (cloze.label, cloze.answer) in asked and cloze.label != "feeling":
            verdict = "dropped: asked already"
        elif chance.random() >= self.keep.get(cloze.label, 1.0):
            verdict = "dropped: enough of its sort"
        else:
            verdict = "kept"
            asked.add((cloze.label, cloze.answer))
            harvest.counts["sorts", cloze.label] += 1
        harvest.counts["masks", verdict] += 1
        return verdict == "kept"

    def _example(self, group: list[Cloze], evidence: str, story_id: str, chance: random.Random) -> Example:
        start, end = min(cloze.start for cloze in group), max(cloze.end for cloze in group)
        passage = stretch_around(sentences(evidence), start, end, self.evidence_words, chance)
        return Example(*written(group, passage, self.template, self.mask, chance), story_id)
