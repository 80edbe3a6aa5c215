"""`generator=edgar`: samples whole drafts of a story, ranks them, and keeps the best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, NamedTuple, Self

from pydantic import PositiveFloat, PositiveInt

from narrkit import Candidate, Ending, OnStep, Step, Story, slot
from narrkit_edgar.additions.auto_ranker import AutoRanker
from narrkit_edgar.additions.chain_edgar import CHARACTERS_PER_TOKEN, ChainEdgar
from narrkit_edgar.additions.drafting import MAX_EVENTS, WholeDraft, drafting_decoding, drafting_prompt, sample_drafts
from narrkit_edgar.additions.likeliest_ranker import LikeliestRanker
from narrkit_edgar.additions.prompted_ranker import PromptedRanker
from narrkit_edgar.additions.qa_chain import Link
from narrkit_edgar.draft import Draft
from narrkit_edgar.ranking import Ranker

_LOOP_SETTINGS = ("inferrer", "reader", "answerer", "inferences", "wording", "ask_directly")


class _Ranked(NamedTuple):
    draft: WholeDraft
    score: float


@dataclass
class PlanningEdgar(ChainEdgar):
    """EDGAR: plans backward from the ending by asking why, tells it forward, and keeps the best of several drafts."""

    ranker: Ranker = slot(Ranker, "auto")
    """Scores the drafts, or with `plan=false` the answers at each step."""
    plan: bool | Literal["auto"] = field(default="auto", metadata={"if_absent": False})
    """Write whole drafts, and not step by step. `auto` does, unless you change a setting that only the steps use."""
    drafts: PositiveInt = 4
    """The number of whole drafts to sample."""
    temperature: PositiveFloat = 0.6
    """The sampling temperature of whole drafts."""

    def resolved(self) -> Self:
        """With what each `auto` stands for, so that a saved config writes in the same way."""
        return replace(self, plan=self._writes_whole_drafts, ranker=self._chosen_ranker)

    @property
    def _writes_whole_drafts(self) -> bool:
        if self.plan == "auto":
            return all(getattr(self, name) == getattr(_default_loop(), name) for name in _LOOP_SETTINGS)
        return self.plan

    @property
    def _chosen_ranker(self) -> Ranker:
        if not isinstance(self.ranker, AutoRanker):
            return self.ranker
        if self._uses_rankers_model:
            return self.ranker.for_its_model()
        return PromptedRanker(self.model) if self._writes_whole_drafts else LikeliestRanker()

    @property
    def _uses_rankers_model(self) -> bool:
        if isinstance(self.ranker, AutoRanker) and self.ranker.has_default_model:
            return self._writes_whole_drafts and not self.model.backend.served
        return True

    @property
    def unused_settings(self) -> tuple[str, ...]:
        unused = _LOOP_SETTINGS if self._writes_whole_drafts else ()
        return unused if self._uses_rankers_model else (*unused, "ranker")

    def check(self) -> None:
        self.model.require({"sampling"} if self._writes_whole_drafts else self.answerer.needs())

    def prompt_tokens(self, ending: Ending) -> int | None:
        """If no draft is tried twice. A server gets a request for each draft, and every prompt is much alike."""
        if not self._writes_whole_drafts or not self.model.backend.served:
            return super().prompt_tokens(ending)
        requests = self.drafts * math.ceil(self.steps / MAX_EVENTS)
        prompt = self.model.render(drafting_prompt(ending.text, min(self.steps, MAX_EVENTS)))
        return requests * len(prompt) // CHARACTERS_PER_TOKEN

    def _write(self, ending: Ending, on_step: OnStep | None) -> Story:
        if not self._writes_whole_drafts:
            return super()._write(ending, on_step)
        story = Draft(ending, on_step)
        plan: list[Step] = []
        ranked: list[_Ranked] = []
        while len(story.steps) < self.steps:
            ranked = self._ranked_drafts(story)
            if not ranked:
                break
            if _prepend_best(story, ranked):
                plan += _as_steps(ranked[0].draft.plan)
            else:  # `on_step` chose another sentence, so what comes before it is drafted anew
                plan += story.steps[len(plan) :]
                ranked = []
        return _with_runners_up(replace(story.story(self.steps), plan=tuple(plan)), ranked)

    def _ranked_drafts(self, story: Draft) -> list[_Ranked]:
        """Drafts of the next events, the best first. Any shorter part comes first, so a full one opens the story."""
        events = (self.steps - len(story.steps)) % MAX_EVENTS or MAX_EVENTS
        window = story.sentences[: self.window]
        for _ in range(self.tries):
            decoding = drafting_decoding(events, self.drafts, self.temperature, story.next_seed())
            sampled = sample_drafts(self.model, " ".join(window), events, decoding)
            drafts = [one for one in sampled if self._passes_screen(one.sentences, story.sentences)]
            if drafts:
                scores = self._chosen_ranker.score([" ".join(draft.sentences) for draft in drafts], window)
                ranked = [_Ranked(draft, score) for draft, score in zip(drafts, scores, strict=True)]
                return sorted(ranked, key=lambda one: -one.score)
        return []

    def _passes_screen(self, sentences: list[str], following: list[str]) -> bool:
        """Whether each sentence could come before the rest of the story."""
        story = sentences + following
        return all(self.screen.keep([sentence], story[place + 1 :]) for place, sentence in enumerate(sentences))


@cache
def _default_loop() -> ChainEdgar:
    return ChainEdgar()


def _prepend_best(story: Draft, ranked: Sequence[_Ranked]) -> bool:
    """Prepend the best draft's sentences, up to any that `on_step` replaces. Returns whether all were kept."""
    for place, link in enumerate(ranked[0].draft.told):
        offered = [(draft.told[place], score) for draft, score in ranked]
        candidates = tuple(Candidate(other.event, other.question, score) for other, score in offered)
        if story.prepend(Step(link.event, link.question, candidates)).text != link.event:
            return False
    return True


def _with_runners_up(story: Story, ranked: Sequence[_Ranked]) -> Story:
    """The story with its score, and as it would be with each other draft of its opening."""
    if not ranked:
        return story
    shared = len(story.steps) - len(ranked[0].draft.told)
    runners_up = []
    for draft, score in ranked[1:]:
        other = Story.backward(story.ending, [*story.steps[:shared], *_as_steps(draft.told)])
        runners_up.append(replace(other, plan=(*story.plan[:shared], *_as_steps(draft.plan)), score=score))
    return replace(story, score=ranked[0].score, runners_up=tuple(runners_up))


def _as_steps(links: Sequence[Link]) -> list[Step]:
    return [Step(link.event, link.question) for link in links]
