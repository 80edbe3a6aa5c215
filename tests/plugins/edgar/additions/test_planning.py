import json
from dataclasses import dataclass, field, replace

import pytest
import yaml

import narrkit
from narrkit import Backend, Completion, Generator, Model
from narrkit.cli.generate import _explained
from narrkit.config.job import Job
from narrkit.models.preflight import models_of
from narrkit_edgar import Ranker
from narrkit_edgar.additions.prompted_ranker import PromptedRanker
from samples import Scripted

ENDING = "Petra sold the mill."


def reply(*events):
    """A draft's reply, from each event's question, answer and sentence, the latest event first."""
    asked = [f"Q{n}: {question}\nA{n}: {answer}" for n, (question, answer, _) in enumerate(events, 1)]
    told = [f"{n}. {event[2]}" for n, event in enumerate(reversed(events), 1)]
    return "\n".join([*asked, "Story:", *told])


WHEEL = ("Why did Petra sell?", "Its wheel had broken.", "The wheel broke in two.")
FLOOD = ("Why had it broken?", "A flood had come.", "A flood swept down the valley.")
DAM = ("Why was there a flood?", "The dam had burst.", "In spring, the old dam burst.")
DEBT = ("Why did Petra sell?", "She owed money.", "Petra owed the bank more money than she had.")
CARDS = ("Why did she owe it?", "She had lost at cards.", "Petra lost a fortune at cards.")
INN = ("Why had she played?", "An inn had opened.", "An inn opened across the road.")
WATER, GAMBLING = reply(WHEEL, FLOOD, DAM), reply(DEBT, CARDS, INN)
WATER_STORY = f"{DAM[2]} {FLOOD[2]} {WHEEL[2]} {ENDING}"
GAMBLING_STORY = f"{INN[2]} {CARDS[2]} {DEBT[2]} {ENDING}"


@dataclass(frozen=True)
class Storyteller(Backend):
    """Gives the next of its batches of replies, in each of which the first is the likeliest."""

    abilities = frozenset({"sampling"})

    batches: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def generate(self, model, prompts, decoding):
        self.requests.append(prompts[0].request)
        return [[Completion(text, -rank) for rank, text in enumerate(self.batches.pop(0))]]

    def score(self, model, pairs):
        raise NotImplementedError


@dataclass
class Longest(Ranker):
    def score(self, events, window):
        return [float(len(event)) for event in events]


def edgar(batches, *overrides, **settings):
    model = Model("scripted", backend=Storyteller(batches))
    return narrkit.load(Generator, "edgar", *overrides, model=model, **{"ranker": "likeliest"} | settings)


def write(generator, **options):
    return narrkit.generate(ENDING, generator=generator, **options)


def test_the_rankers_draft_is_the_story_and_the_others_are_kept():
    seen = []
    generator = edgar([[WATER, GAMBLING, WATER]], ranker=Longest())
    story = write(generator, on_step=lambda ending, step: seen.append(step), out="run")
    assert story.text == GAMBLING_STORY
    assert [(step.question, step.text) for step in story.plan] == [DEBT[:2], CARDS[:2], INN[:2]]
    assert [candidate.text for candidate in story.steps[0].candidates] == [DEBT[2], WHEEL[2]]
    assert tuple(seen) == story.steps
    (other,) = story.runners_up
    assert (other.text, other.plan[0].text, other.score) == (WATER_STORY, WHEEL[1], len(other.lead_up))
    assert story.score == len(story.lead_up)
    assert narrkit.Run("run").stories() == [story]
    assert _explained(story).endswith(f"- {other.lead_up}")


def test_a_sentence_keeps_its_question_when_events_are_told_in_another_order():
    swapped = reply(WHEEL, (*FLOOD[:2], DAM[2]), (*DAM[:2], FLOOD[2]))
    steps = write(edgar([[swapped]])).steps
    assert [(step.question, step.text) for step in steps] == [WHEEL[::2], DAM[::2], FLOOD[::2]]


@pytest.mark.parametrize(
    "faulty",
    [
        "",
        reply(WHEEL, FLOOD),
        WATER.replace("A2: A flood had come.\n", ""),
        WATER.removesuffix(" in two."),
        WATER.replace("The wheel broke in two.", "So Petra sold her mill."),
        WATER.replace(DAM[2], FLOOD[2]),
        WATER.replace("the old dam", "Nils's dam"),
    ],
)
def test_a_faulty_draft_gives_way_to_the_next_or_to_another_try(faulty):
    assert write(edgar([[faulty, GAMBLING]])).text == GAMBLING_STORY
    assert write(edgar([[faulty], [GAMBLING]])).text == GAMBLING_STORY
    story = write(edgar([[faulty], [faulty]], "tries=2"))
    assert (story.text, story.finished) == (ENDING, False)


@pytest.mark.parametrize(
    "styled",
    [
        f"Here is the story.\n\n{WATER}".replace("\n", "\r\n\r\n"),
        WATER.replace("Q", "**Q").replace("\nA", "\n- **A").replace(": ", ":** "),
        WATER.replace("1. ", "1) ").replace("Story:", "### Story"),
        f"{WATER}\n**4.** {ENDING}",
    ],
)
def test_a_reply_in_another_style_gives_the_same_story(styled):
    assert write(edgar([[styled]])) == write(edgar([[WATER]]))


def test_a_longer_story_is_drafted_in_parts_and_its_runners_up_differ_in_the_opening():
    generator = edgar([[reply(DEBT)], [WATER, reply(CARDS, INN, DAM)]], "steps=4")
    story = write(generator)
    assert story.text == WATER_STORY.replace(ENDING, f"{DEBT[2]} {ENDING}")
    assert [step.text for step in story.plan] == [DEBT[1], WHEEL[1], FLOOD[1], DAM[1]]
    assert generator.model.backend.requests == [f"Ending: {ENDING}", f"Ending: {DEBT[2]} {ENDING}"]
    assert story.runners_up[0].text == f"{DAM[2]} {GAMBLING_STORY}"


@pytest.mark.parametrize(("replaced", "later"), [(FLOOD, [[reply(INN)]]), (DAM, [])])
def test_a_step_that_the_user_replaces_has_what_comes_before_it_drafted_again(replaced, later):
    own = "A log jammed the sluice."

    def choose(ending, step):
        return replace(step, text=own) if step.text == replaced[2] else None

    story = write(edgar([[WATER, GAMBLING], *later]), on_step=choose)
    expected = [WHEEL[2], own, INN[2]] if later else [WHEEL[2], FLOOD[2], own]
    assert [step.text for step in story.steps] == expected
    assert len(story.plan) == 3
    assert story.runners_up == ()


@pytest.mark.parametrize(
    ("said", "scores"),
    [
        ("Opening 1 is out of order.\n**Best:** 2", [0, 1]),
        ("Best: 2? No.\nBest: Opening 1", [1, 0]),
        ("I cannot choose between 1 and 2.", [0, 0]),
        ("Best: 7", [0, 0]),
    ],
)
def test_the_prompted_ranker_takes_only_a_declared_choice(said, scores):
    assert PromptedRanker(Model("scripted", backend=Scripted([said]))).score(["A.", "B."], [ENDING]) == scores


@pytest.mark.parametrize("override", ["reader=tfidf", "answerer.answers=2", "inferrer=comet", "ask_directly=false"])
def test_changing_a_stage_of_the_loop_chooses_the_loop(override):
    assert narrkit.load(Generator, "edgar", override).resolved().plan is False


def test_whole_drafts_need_none_of_the_loops_models_and_a_saved_config_keeps_its_way_of_writing():
    job = Job.compose("generate", ["model=gpt2", "precision=float32", "generator.ranker=likeliest"], {})
    assert [model.id for model in models_of(job)] == ["openai-community/gpt2"]
    config = yaml.safe_load(json.dumps(job.config()))
    assert Job.from_config(config, {}).components["generator"].plan is True
    del config["generator"]["plan"], config["generator"]["drafts"]
    assert not Job.from_config(config, {}).components["generator"].plan
    assert not any(narrkit.load(Generator, f"edgar-{preset}").plan for preset in ("chain", "fast", "paper"))
