import io
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import narrkit
from narrkit import Model
from narrkit.generators.prompt import PromptGenerator
from narrkit.readers.prompt import PromptReader
from narrkit.testing import stand_in_model
from narrkit_edgar import Inference, Inferrer, WhyQuestion
from narrkit_edgar.additions.chain import Chain
from narrkit_edgar.additions.direct_question import ask_directly
from narrkit_edgar.additions.instructed_answerer import InstructedAnswerer
from narrkit_edgar.additions.nli import Verdict
from narrkit_edgar.additions.prompted_inferrer import PromptedInferrer
from narrkit_edgar.additions.rankers import FreshRanker, LikeliestRanker
from narrkit_edgar.additions.screening import SensibleScreen, WordScreen
from narrkit_edgar.generator import Edgar
from narrkit_edgar.question_generation import ask_why
from narrkit_edgar.ranking import PerplexityRanker
from samples import FirstWord, Scripted

ENDING = 'Petra sold the mill.\n  "At last," she said'


class TwoInferences(Inferrer):
    def infer(self, window, count, seed):
        return [Inference("xIntent", "leave"), Inference("xNeed", "find a {buyer}")]


def edgar(replies, **settings):
    model = Model("scripted", backend=Scripted(replies))
    stages = (TwoInferences(), FirstWord(), InstructedAnswerer(answers=1), PerplexityRanker(model))
    return Edgar(model, *stages, **{"screen": WordScreen(), "ask_directly": False, "tries": 1} | settings)


def test_each_step_puts_the_best_answer_first_and_asks_about_it_next():
    replies = [
        "a long and dreadful drought had come.",
        "she had lost a bet. And more.",
        "rats ate the grain.",
        "cut off in the",
    ]
    generator, seen = edgar(replies, steps=2), []
    story = narrkit.generate(ENDING, generator=generator, on_step=lambda ending, step: seen.append(step))
    assert story.text == f"Rats ate the grain. Petra had lost a bet. {ENDING}"
    assert [step.question for step in story.steps] == [
        "Why did Petra have to find a {buyer}?",
        "Why did Petra want to leave?",
    ]
    assert [len(step.candidates) for step in story.steps] == [2, 1]
    assert generator.model.backend.prompts[-1].opening == (
        "Q: Why did Petra have to find a {buyer}?\nA: Petra had lost a bet.\n"
        "Q: Why did Petra have to find a {buyer}?\nA:"
    )
    assert tuple(seen) == story.steps


def test_when_every_answer_restates_the_story_it_says_so_and_stops(caplog):
    story = narrkit.generate(
        ENDING, generator=edgar(["rats ate the grain.", "", "rats had eaten the grain.", "Petra had sold the mill."])
    )
    assert story.text == f"Rats ate the grain. {ENDING}"
    assert "1 of 3 steps" in caplog.text


@pytest.mark.parametrize(
    ("answer", "character"),
    [
        ("Then Petra left.", "Petra"),
        ("Petra had promised her neighbour", "Petra"),
        ("", "Petra"),
        ("Petra and Anton", "Petra and Anton"),
        ("Petra's aunt", "Petra's aunt"),
        ("The old miller", "the old miller"),
    ],
)
def test_a_readers_answer_is_cut_to_the_character(answer, character):
    reader = PromptReader(Model("scripted", backend=Scripted([answer])), template="{passage} {question}")
    (question,) = ask_why([Inference("xIntent", "leave")], ["Then Petra left."], reader)
    assert question.text == f"Why did {character} want to leave?"


def test_a_pronoun_is_resolved_to_the_name_before_it():
    class Pointing(narrkit.Reader):
        def answer(self, questions):
            return [narrkit.Answer("She", evidence=(narrkit.Span(40, 43, "She"),)) for _ in questions]

    window = ["Then Anton saw that Petra had the boat.", "She rowed to Orsk."]
    (question,) = ask_why([Inference("xNeed", "row")], window, Pointing(), "paper")
    assert question.text == "What does Petra do to need to row?"


@pytest.mark.parametrize(
    ("reply", "question"), [("was it so? And", "Why was it so?"), ("was it cut off in", "Why did this happen?")]
)
def test_the_direct_question_is_the_models_if_it_finishes_one(reply, question):
    model = Model("scripted", backend=Scripted([reply]))
    assert ask_directly(model, Chain("Petra left."), ["Petra left."], FirstWord()).text == question


def test_the_likeliest_answer_that_names_its_subject_comes_first():
    class Sampling(Scripted):
        def generate(self, model, prompts, decoding):
            replies = {"Hail fell.": -2, "They fled.": -0.1, "Rats came.": -1}
            return [[narrkit.Completion(*reply) for reply in replies.items()] for _ in prompts]

    generator = edgar([], steps=1)
    generator.model, generator.ranker = Model("scripted", backend=Sampling()), LikeliestRanker()
    (step,) = narrkit.generate("Petra left.", generator=generator).steps
    assert [one.text for one in step.candidates] == ["Rats came.", "Hail fell.", "They fled."]


@pytest.mark.parametrize(
    ("event", "sentence"),
    [
        ("Petra had sold the farm at a ruinous price to a passing stranger.", "Then Petra sold the farm and left."),
        ("The old crow had flown south because winter was near.", "The frost came, and the old crow flew south."),
        ("Since rain fell all week, the miller's roof collapsed.", "The miller's roof collapsed."),
        ("The rats were in the grain.", "Rats ate the grain."),
    ],
)
def test_an_event_that_tells_the_same_deed_is_a_restatement(event, sentence):
    assert WordScreen().keep([event], [sentence]) == []


@pytest.mark.parametrize(
    ("event", "sentence"),
    [
        ("Petra had sold her last goat.", "Then Petra sold the farm and left."),
        ("Petra's uncle had lost a fortune at cards.", "Then Petra's uncle sold the farm."),
        ("The old crow had broken a wing in a storm.", "The old crow walked home."),
        ("The cook had seen the duke weep over the lost spoon.", "The cook brought the silver spoon to the duke."),
        ("A magpie had stolen the spoon at a picnic.", "The cook found the stolen spoon."),
    ],
)
def test_an_event_may_be_about_the_same_people_and_things(event, sentence):
    assert WordScreen().keep([event], [sentence]) == [event]


@pytest.mark.parametrize(
    ("reply", "story", "is_kept"),
    [
        ("Petra had won the county race.", "Petra left.", False),
        ("Petra had won the county race.", "Petra left the county race.", True),
        ("Ada's dog had died.", "Petra left.", False),
        ("Ada's dog had died.", "Ada left.", True),
        ("Adam had lost a race.", "Petra left.", True),
    ],
)
def test_an_answer_takes_no_name_or_phrase_from_the_examples(reply, story, is_kept):
    model, question = Model("scripted", backend=Scripted([reply])), WhyQuestion("Why?", "Petra", "")
    assert InstructedAnswerer(answers=1).answer(model, [question], [story], 0) == [[reply] * is_kept]


def test_inferences_are_turned_to_when_the_direct_question_fails():
    replies = ["so?", "Petra had lost the bet.", "Nils had sold his boat.", "rats ate the grain."]
    (step,) = narrkit.generate("Petra had lost a bet.", generator=edgar(replies, ask_directly=True, steps=1)).steps
    assert [(one.question, one.text) for one in step.candidates] == [
        ("Why did Petra have to find a {buyer}?", "Rats ate the grain.")
    ]


def test_what_the_story_contradicts_or_says_already_is_turned_away(monkeypatch):
    known = {"Anton was alive.": (0.95, 0), "A man had perished.": (0, 0.8), "A flood had come.": (0.5, 0.1)}
    monkeypatch.setattr(
        "narrkit_edgar.additions.screening.verdicts",
        lambda _, pairs: {pair: Verdict(*known[pair[1]]) for pair in pairs},
    )
    assert SensibleScreen().keep([*known, 'He said "go.'], ["Then Anton drowned."]) == ["A flood had come."]


def test_the_fresh_ranker_prefers_one_new_event():
    events = ["A flood had come.", "The farm had come.", "A flood had come, and gone."]
    new, *others = FreshRanker(stand_in_model("")).score(events, ["Petra sold the farm."])
    assert new > max(others) + 0.3


def test_twenty_steps_stay_within_the_window():
    replies = [reply for number in range(20) for reply in (f"{number}x {number}y {number}z.", "")]
    generator = edgar(replies, steps=20)
    assert len(narrkit.generate(ENDING, generator=generator).steps) == 20
    last = generator.model.backend.prompts[-1]
    assert last.opening.count(".") == 5
    assert "Petra sold the mill." in last.request
    assert generator.model.backend.decodings[-1].horizon.count(".") == 19


@pytest.mark.registers
def test_the_writer_chooses_steps_and_sees_the_chain(cli, monkeypatch):
    @narrkit.register("scripted")
    @dataclass
    class ScriptedEdgar(narrkit.Generator):
        steerable = True

        def generate(self, endings, on_step=None):
            replies = ["rats came.", "a hard frost set in.", "hail fell.", "", "snow fell.", ""]
            return edgar(replies).generate(endings, on_step)

    monkeypatch.setattr("sys.stdin", io.StringIO("9\n2\nThe {king} lied\n\n"))
    result = cli("generate", "--ending", "Petra left.", "--interactive", "--explain", "generator=scripted")
    assert result.out.startswith("Snow fell. The {king} lied A hard frost set in. Petra left.\n")
    assert "1. Why did Petra have to find a {buyer}?\n   A hard frost set in." in result.out
    assert cli("generate", "--ending", "Petra left.", "--interactive", "generator=prompt").status == 2


def test_each_of_several_stories_comes_from_its_own_seed():
    class Seeded(narrkit.Generator):
        def generate(self, endings):
            return [narrkit.Story(one.text, f"{one.seed} {one.text}") for one in endings]

    stories = narrkit.generate(["A.", "B."], generator=Seeded(), count=2, seed=5, out="run")
    assert [story.text for story in stories] == ["5 A.", "6 A.", "5 B.", "6 B."]


def test_a_pronoun_stays_when_no_character_is_known():
    model, question = stand_in_model("She had wept."), WhyQuestion("Why?", "someone", "")
    assert InstructedAnswerer(answers=1).answer(model, [question], ["The nurse left."], 0) == [["She had wept."]]


def test_inferences_are_distinct_phrases_of_each_relation():
    model = Model(
        "scripted", backend=Scripted(["leave.", "leave. Then", "rest.", "", "pack.", "pack.", "pack.", "pack."])
    )
    found = PromptedInferrer(model).infer(["Petra left."], count=2, seed=0)
    assert found == [Inference("xIntent", "leave"), Inference("xIntent", "rest"), Inference("xNeed", "pack")]


def test_the_prompt_generator_keeps_whole_sentences_and_the_ending():
    model = Model("scripted", backend=Scripted(["A flood came.\nThe wheel broke. She left. And so the"]))
    story = narrkit.generate("She left.", generator=PromptGenerator(model))
    assert story.text == "A flood came. The wheel broke. She left."
    assert [step.text for step in story.steps] == ["The wheel broke.", "A flood came."]


def test_a_generator_that_changes_the_ending_is_caught():
    class Careless(narrkit.Generator):
        def generate(self, endings):
            return [narrkit.Story(ending.text, "Something else.") for ending in endings]

    with pytest.raises(narrkit.NarrkitError, match="ending with it"):
        narrkit.generate(ENDING, generator=Careless())


def test_generate_keeps_a_run_that_reads_back(cli, add_plugin):
    add_plugin({"scripted": Scripted})
    Path("endings.txt").write_text("She left.\nHe stayed.\n")
    replies = "backend.replies=['A flood came.', 'The sun rose.']"
    words = (
        "generate",
        "generator=prompt",
        "generator.steps=1",
        "backend=scripted",
        replies,
        "--endings",
        "endings.txt",
    )
    printed = json.loads(cli(*words, "--json", "--out", "run").out)
    assert [story["text"] for story in printed] == ["A flood came. She left.", "The sun rose. He stayed."]
    assert json.loads(cli(*words, "--json").out) == printed
    assert set(printed[0]["steps"][0]) == {"text", "question", "candidates"}
