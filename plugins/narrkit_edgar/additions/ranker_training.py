"""Training examples for `ranker=cross-encoder`: real lead-ups against corrupted ones, and verdicts on drafts."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import PositiveInt

from narrkit import Dataset, Example, InputError, Narrative, Objective, PreparedBatch, read_table
from narrkit_edgar.additions.cross_encoder_ranker import LABELS
from narrkit_edgar.additions.drafting import MAX_EVENTS
from narrkit_edgar.text import distinct_texts, sentence_texts


@dataclass(frozen=True)
class JudgedLeadUp:
    """What comes before an ending, and whether it is `sound`, is `unsound` or `restates`."""

    lead_up: str
    ending: str
    verdict: str
    id: str = ""

    def example(self, story_id: str) -> Example:
        texts = (" ".join(text.split()) for text in (self.lead_up, self.ending))
        return Example("\n\n".join(texts), LABELS[self.verdict], story_id)


@dataclass
class Verdicts(Dataset):
    """A table of `lead_up`, `ending` and `verdict`, which is `sound`, `unsound` or `restates`."""

    def load(self, path: Path, split: str | None) -> Iterator[JudgedLeadUp]:
        if split is not None:
            raise InputError("A table of verdicts has no splits. Leave out --split.")
        for number, row in enumerate(read_table(path, ["lead_up", "ending", "verdict"]), start=1):
            verdict = row.require("verdict").lower()
            if verdict not in LABELS:
                raise InputError(f"{row.where} has the verdict '{verdict}'. Write one of {', '.join(LABELS)}.")
            yield JudgedLeadUp(row.require("lead_up"), row.require("ending"), verdict, id=str(number))


@dataclass
class VerdictObjective(Objective):
    """Lead-ups with a judge's verdicts, to train `ranker=cross-encoder` on."""

    item_type = JudgedLeadUp
    default_dataset = "verdicts"
    used_by = None

    def prepare(self, items: Sequence[JudgedLeadUp], seed: int) -> PreparedBatch:
        batch = PreparedBatch()
        for item in items:
            batch.counts["verdicts", item.verdict] += 1
            batch.examples.append(item.example(story_id=item.ending))  # an ending's drafts stay in one split
        return batch


@dataclass
class LeadUpObjective(Objective):
    """Three sentences of a story before a fourth, as written and corrupted, to train `ranker=cross-encoder` on."""

    default_dataset = "texts"
    used_by = None

    max_words: PositiveInt = 70
    """The most words in the four sentences. Longer passages are unlike a draft, and are left out."""

    def prepare(self, items: Sequence[Narrative], seed: int) -> PreparedBatch:
        batch = PreparedBatch()
        rng = random.Random(seed)
        passages = [
            (passage, story_id) for text, story_id in distinct_texts(items).items() for passage in _passages(text)
        ]
        kept = [(passage, story_id) for passage, story_id in passages if self._is_short(passage)]
        batch.counts["passages", "kept"] = len(kept)
        batch.counts["passages", "dropped: too long"] = len(passages) - len(kept)
        for (*lead_up, ending), story_id in kept:
            other_passage, other_id = rng.choice(kept)
            corruptions = _corruptions(lead_up, ending, other_passage if other_id != story_id else [], rng)
            name = rng.choice(list(corruptions))
            batch.counts["corrupted", name] += 1
            batch.examples.append(JudgedLeadUp(" ".join(lead_up), ending, "sound").example(story_id))
            batch.examples.append(corruptions[name].example(story_id))
        return batch

    def _is_short(self, passage: Sequence[str]) -> bool:
        return len(" ".join(passage).split()) <= self.max_words


def _passages(text: str) -> list[list[str]]:
    """Runs of sentences that do not overlap, each as long as a draft with its ending."""
    sentences, size = sentence_texts(text), MAX_EVENTS + 1
    return [sentences[start : start + size] for start in range(0, len(sentences) - size + 1, size)]


def _corruptions(
    lead_up: list[str], ending: str, foreign: Sequence[str], rng: random.Random
) -> dict[str, JudgedLeadUp]:
    """Each has as many sentences as the lead-up. `foreign` sentences are from other stories."""
    corruptions = {
        "out of order": JudgedLeadUp(" ".join(reversed(lead_up)), ending, "unsound"),
        "the ending told twice": JudgedLeadUp(" ".join([*lead_up[1:], ending]), ending, "restates"),
    }
    if foreign:
        mixed = lead_up.copy()
        mixed[rng.randrange(len(mixed))] = rng.choice(foreign)
        corruptions["another story's sentence"] = JudgedLeadUp(" ".join(mixed), ending, "unsound")
    return corruptions
