"""Parallel reading that keeps what stock T5 knows. The paper does not have this.

T5 answers a question far better than it fills in the same thing as a statement. So rules ask about a clause of one
telling, T5 answers from the other, and its answer becomes the target for the statement that the reader would make.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pydantic import PositiveInt

from narrkit import (
    Decoding,
    Example,
    Harvest,
    Model,
    Narrative,
    Objective,
    content_words,
    fill,
    load_pipeline,
    require_pipeline,
    sentences,
    slot,
    words,
)
from narrkit_parrot.clauses.asking import Query, queries
from narrkit_parrot.clauses.finding import find_clauses
from narrkit_parrot.clauses.links import link
from narrkit_parrot.clozes import Cloze, in_groups, written
from narrkit_parrot.evidence import best_stretch
from narrkit_parrot.filters import Telling
from narrkit_parrot.statements import Rewriter, Share, check_format

_SEGMENT_SENTENCES = 4
_MOST_WORDS = 16
_SUBJECTS_KEPT = 0.3
"""They are the commonest sort, and stock T5 fills them in already."""
_DECODING = Decoding(max_tokens=32)
_STOCK_TEMPLATE = "question: {question} context: {passage}"

Segment = tuple[str, list[Query]]
"""A few sentences of a telling, and what could be asked about them."""


@dataclass
class DistilledObjective(Objective):
    """Parallel reading in statements from one telling, with the answers that stock T5 finds in the other."""

    used_by = "reader=parrot"

    model: Model = Model.default("google-t5/t5-base")
    """The one that answers from the other telling."""
    rewriter: Rewriter = slot(Rewriter, "rules")
    pipeline: str = "en_core_web_sm"
    """A spaCy pipeline's name or folder."""
    segments: PositiveInt = 4
    """How many runs of four sentences to ask about, in each pair."""
    agreement: Share = 0.5
    """The least ROUGE-1 precision of an answer against the evidence, and against the answer found there."""
    confidence: Share = 0.85
    """An answer that differs from the first telling's is kept if the model gives its tokens this chance on average."""
    masks: PositiveInt = 3
    """The most in one example."""
    evidence_words: PositiveInt = 150
    """A longer telling is cut to the stretch of this length that best matches the segment."""
    template: str = "question: {statement} context: {passage}"
    """With {statement} and {passage}."""
    mask: str = "{type} {blank}"
    """With {type} and {blank}."""

    def check(self) -> None:
        check_format(self.template, self.mask)
        require_pipeline(self.pipeline)
        self.model.require()

    def prepare(self, items: Sequence[Narrative], seed: int) -> Harvest:
        harvest, chance = Harvest(), random.Random(seed)
        pairs = [item for item in items if item.parallel]
        harvest.counts["pairs", "dropped: no second telling"] += len(items) - len(pairs)
        language = load_pipeline(self.pipeline)
        with language.memory_zone():
            texts = {item.text for item in pairs}
            segments = {text: list(_segments(language(" ".join(text.split())))) for text in texts}
        asked = {
            fill(_STOCK_TEMPLATE, question=query.question, passage=evidence): (query, evidence, item.story_id)
            for item in pairs
            for query, evidence in self._chosen(segments[item.text], item.parallel, chance)
        }
        prompts = [prompt for prompt in asked if self.model.fits(prompt, _DECODING.max_tokens)]
        harvest.counts["masks", "dropped: too long for the model"] += len(asked) - len(prompts)
        statements = self.rewriter.rewrite([asked[prompt][0].question for prompt in prompts])
        clozes: dict[tuple[str, str], list[Cloze]] = defaultdict(list)
        for prompt, statement, (reply,) in zip(
            prompts, statements, self.model.generate(prompts, _DECODING), strict=True
        ):
            query, evidence, story_id = asked[prompt]
            if reply.text and (self._agree(query, reply.text) or math.exp(reply.logprob) >= self.confidence):
                clozes[evidence, story_id].append(Cloze(query.sort, statement, reply.text))
                harvest.counts.update([("masks", "kept"), ("sorts", query.sort)])
            else:
                harvest.counts["masks", "dropped: another answer, and a doubtful one"] += 1
        for (evidence, story_id), own in clozes.items():
            for group in in_groups(own, self.masks):
                harvest.examples.append(Example(*written(group, evidence, self.template, self.mask, chance), story_id))
        return harvest

    def _chosen(self, segments: list[Segment], other: str, chance: random.Random) -> Iterator[tuple[Query, str]]:
        """Questions that the other telling has the words for, each with its evidence."""
        spans = sentences(" ".join(other.split()))
        for told, possible in chance.sample(segments, min(len(segments), self.segments)):
            evidence = best_stretch(spans, told, self.evidence_words)
            telling, known, by_sort = Telling(evidence), content_words(evidence), defaultdict(list)
            for query in possible:
                cue, answer = content_words(query.question) & content_words(told), content_words(query.answer)
                is_short = max(len(words(query.question)), len(words(query.answer))) <= _MOST_WORDS
                is_told = len(cue & known) > self.agreement * len(cue) and (answer - cue) & known
                if is_short and is_told and telling.precision(query.answer) >= self.agreement:
                    by_sort[query.sort].append(query)
            sorts = [sort for sort in by_sort if sort != "subject" or chance.random() < _SUBJECTS_KEPT]
            for sort in chance.sample(sorts, min(len(sorts), self.masks)):
                yield chance.choice(by_sort[sort]), evidence

    def _agree(self, query: Query, found: str) -> bool:
        overlap = max(Telling(query.answer).precision(found), Telling(found).precision(query.answer))
        shared = content_words(found) & content_words(query.answer)
        return overlap >= self.agreement and bool(shared - content_words(query.question))


def _segments(doc: Any) -> Iterator[Segment]:
    runs = {sentence.start: number // _SEGMENT_SENTENCES for number, sentence in enumerate(doc.sents)}
    for _, run in groupby(link(find_clauses(doc)), lambda clause: runs[clause.verb.sent.start]):
        clauses = list(run)
        told = doc[clauses[0].verb.sent.start : clauses[-1].verb.sent.end].text
        yield told, [query for clause in clauses for query in queries(clause)]
