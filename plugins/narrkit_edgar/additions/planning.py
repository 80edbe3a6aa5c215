"""narrkit's default way: EDGAR's loop makes a plan that covers the ending's details, which is then told forward."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import NonNegativeInt

from narrkit import Ending, OnStep, Step, Story
from narrkit_edgar.additions.chain import Chain
from narrkit_edgar.additions.direct_question import as_why_question
from narrkit_edgar.additions.plan import Plan
from narrkit_edgar.additions.telling import Teller
from narrkit_edgar.draft import Draft
from narrkit_edgar.generator import Edgar
from narrkit_edgar.question_generation import WhyQuestion


@dataclass
class PlanningEdgar(Edgar):
    """EDGAR: plans backward from the ending by asking why things happened, and tells the plan forward."""

    plan: bool = field(default=True, metadata={"if_absent": False})
    """Ask about each detail of the ending. If false, each step answers a question about the one before."""
    drafts: NonNegativeInt = 3
    """How many tellings of a plan to sample. With 0, the story is the plan's own sentences."""

    def method_changes(self, items: Sequence[Any]) -> dict[str, str]:
        planning = {"plan": "a story is planned from the details of its ending, and then told"} if self.plan else {}
        return super().method_changes(items) | planning

    def _write(self, ending: Ending, on_step: OnStep | None) -> Story:
        if not self.plan:
            return super()._write(ending, on_step)
        story = Draft(ending, on_step)
        planned: list[Step] = []
        while len(story.steps) < self.steps:
            plan = Plan(story, self.model, self.window)
            self._extend(plan)
            new_steps = plan.steps[len(story.steps) :]
            planned = planned[: len(story.steps)] + new_steps
            for step in self._told(new_steps, story):
                if story.prepend(step) != step:  # `on_step` chose another, so what comes before it is planned anew
                    planned[len(story.steps) - 1] = story.steps[-1]
                    break
            else:
                break
        return replace(story.story(), plan=tuple(planned))

    def _told(self, planned: list[Step], story: Draft) -> list[Step]:
        if not self.drafts:
            return planned
        return Teller(self.model, self.reader, self.screen, self.drafts, self.tries).tell(planned, story)

    def _chain(self, draft: Draft) -> Chain:
        return draft.outline if isinstance(draft, Plan) else super()._chain(draft)

    def _direct_question(self, draft: Draft, window: Sequence[str]) -> WhyQuestion:
        if isinstance(draft, Plan) and draft.unexplained:
            return as_why_question(draft.unexplained[0], window, self.reader)
        return super()._direct_question(draft, window)
