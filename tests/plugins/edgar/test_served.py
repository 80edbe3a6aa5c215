import itertools
import re

import pytest

import narrkit
from narrkit.config.build import parts
from narrkit.testing import stand_in_model
from stub_server import said, served

LINES = [
    "Q: Why did Petra sell the mill?",
    "A: Petra had lost a wager.",
    "Q: Why had Petra gambled?",
    "A: Petra had needed medicine for her aunt.",
    "Q: Why was the aunt ill?",
    "A: A fever had spread through Orsk.",
]
REPLY_STYLES = {
    "with its label": lambda place: LINES[place],
    "without its label": lambda place: LINES[place].partition(" ")[2],
    "after the chain so far": lambda place: "\n".join(LINES[: place + 1]),
    "before the rest of the chain": lambda place: "\n".join(LINES[place:]),
}


def with_served_model(preset, *overrides):
    edgar = narrkit.load(narrkit.Generator, preset, "reader=tfidf", *overrides)
    edgar.model, edgar.inferrer.model = served(), stand_in_model("none")
    return edgar


@pytest.mark.parametrize("style", REPLY_STYLES)
def test_a_served_model_writes_every_step_however_it_sets_out_its_reply(server, style):
    server.odd = lambda request: said(REPLY_STYLES[style](len(server.requests) - 1))
    story = narrkit.generate("Petra sold the mill.", generator=with_served_model("edgar-chain", "answerer.answers=1"))
    assert [f"Q: {step.question}" for step in story.steps] == LINES[::2]
    assert [f"A: {step.text}" for step in story.steps] == LINES[1::2]
    last_conversation = "\n".join(message["content"] for message in server.requests[-1]["messages"])
    assert all(line in last_conversation for line in LINES[:-1])


def test_the_chain_estimates_the_tokens_that_it_sends(server):
    events = itertools.cycle([*LINES[1::2], "A: A storm had sunk the barge."])
    server.odd = lambda request: said(next(events) if request["temperature"] else "Why did Petra sell it?")
    edgar = with_served_model("edgar-chain")
    assert narrkit.generate("Petra sold the mill.", generator=edgar).finished
    assert edgar.prompt_tokens(narrkit.Ending("Petra sold the mill.")) == pytest.approx(tokens_sent(server), rel=0.3)


def test_by_default_a_served_model_asks_answers_and_ranks_and_no_other_is_needed(server):
    causes = itertools.cycle(["A flood broke the wheel.", "The bank called in a loan."])

    def draft_or_rank(request):
        prompt = request["messages"][-1]["content"]
        if prompt.startswith("Ending:"):
            return said(f"Q1: Why?\nA1: Bad luck.\nStory:\n1. {next(causes)}\n2. Petra sold the mill.")
        return said(f"Best: {re.search(r'(.). The bank', prompt)[1]}")

    server.odd = draft_or_rank
    edgar = narrkit.load(narrkit.Generator, "edgar", "steps=1", model=served())
    story = narrkit.generate("Petra sold the mill.", generator=edgar, out="run")
    assert [story.lead_up, story.runners_up[0].lead_up] == ["The bank called in a loan.", "A flood broke the wheel."]
    assert {part.id for part in parts(edgar) if isinstance(part, narrkit.Model)} == {edgar.model.id}
    assert edgar.prompt_tokens(narrkit.Ending("Petra sold the mill.")) == pytest.approx(tokens_sent(server), rel=0.25)


def tokens_sent(server):
    return sum(len(message["content"]) for request in server.requests for message in request["messages"]) / 4
