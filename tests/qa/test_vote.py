import json
from dataclasses import dataclass, field

import pytest
from hypothesis import given
from hypothesis import strategies as st

import narrkit
from narrkit import Answer, Chooser, Passage, PassageAnswer, Question, Reader, Retriever, Span, Strategy
from narrkit.config.build import name_of
from narrkit.config.job import Job
from narrkit.qa.confidence import is_fitted_to
from narrkit.qa.excerpts import Excerpt
from narrkit.qa.pipeline import for_long_stories
from narrkit.text.names import Cast
from samples import NOVEL

VOSSES = "They met Petra Voss, and John Holt, and Ezra Holt. " * 3
DAYS = "\n\n".join(f"On day {day} somebody fed the goat." + " Rain fell on the roof." * 45 for day in range(20))


@dataclass
class Days(Retriever):
    """Gives the paragraphs in order."""

    def retrieve(self, questions, count):
        starts = [DAYS.index(f"On day {day} ") for day in range(min(count, 20))]
        return [[Passage(Span.of(DAYS, start, start + 500), 1.0) for start in starts] for _ in questions]


@dataclass
class InTurn(Reader):
    """Gives its replies one after another, and notes its passages."""

    replies: list
    room: int = 8000
    given: list = field(default_factory=list)

    def fits(self, question):
        return len(question.passage) <= self.room

    def answer(self, questions):
        self.given += [question.passage for question in questions]
        return [Answer(self.replies.pop(0), 0.9) for _ in questions]


def ranked(question, *answers, passage="Rain fell.", **fields):
    span = Span.of(passage, 0, len(passage))
    readings = [PassageAnswer(Passage(span, 1.0), Answer(text, 0.9)) for text in answers]
    clusters = narrkit.load(Chooser, "agreement").rank(Question(question, f"{passage} {VOSSES}", **fields), readings)
    return [cluster.text for cluster in clusters]


def voted(reader, *overrides):
    return narrkit.ask(DAYS, "Who fed the goat?", *overrides, reader=reader, retriever=Days())


def test_answers_agree_by_their_content_words():
    assert ranked("Who left?", "Anton", "Anton", "Petra", "Miss Voss", "Petra Voss", "Voss")[0] == "Petra Voss"
    assert ranked("Who left?", "the cook", "a king", "The King.") == ["a king", "the cook"]
    assert ranked("Did she leave?", "yes", "no", "No.") == ["no", "yes"]


@pytest.mark.parametrize(
    "answers",
    [["the king", "the queen"], ["Mr. Holt", "Mrs. Holt"], ["Mr. Holt", "Mr. Voss"], ["John Holt", "Ezra Holt"]],
)
def test_an_article_a_title_or_a_surname_is_no_agreement(answers):
    assert ranked("Who left?", *answers) == answers


def test_a_question_loses_only_the_storys_names():
    assert Cast(VOSSES).without_names("Why did Mrs. Petra Voss leave Orsk?") == "Why did someone leave Orsk?"


@pytest.mark.parametrize("refusal", ["unanswerable", "The story does not say.", ""])
def test_a_refusal_has_no_vote(refusal):
    assert ranked("What broke the mill?", refusal, refusal, "a storm") == ["a storm"]


def test_an_answer_may_be_one_of_the_questions_words():
    assert ranked("Who won the duel between Petra and Anton?", "Petra") == ["Petra"]


def test_options_that_share_words_do_not_vote_together():
    options = ("the red hat", "the red cap", "the red box", "a goat")
    assert ranked("What was lost?", *options, "a goat", choices=options)[0] == "a goat"


def test_the_most_supported_answer_wins_with_its_evidence_and_runners_up():
    reader = InTurn(["Anton", "Petra", "Idris", "Petra", "Anton", "Petra"])
    answer = voted(reader, "qa.passages=6", "qa.last_word=0")
    assert (answer.text, [other.text for other in answer.runners_up]) == ("Petra", ["Anton", "Idris"])
    assert [span.text for span in answer.evidence] == [f"On day {day} somebody fed the goat." for day in (1, 3, 5)]
    assert [answer.score, *(other.score for other in answer.runners_up)] == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_the_last_word_sees_the_rivals_evidence_in_order_and_can_turn_the_vote():
    reader = InTurn(["Anton", "Petra", "Petra", "Anton"])
    answer = voted(reader, "qa.passages=3")
    assert answer.text == "Anton"
    assert [part[:8] for part in reader.given[-1].split("\n\n")] == ["On day 0", "On day 1", "On day 2"]
    assert all(DAYS[span.start : span.end] == span.text for span in answer.evidence)


def test_a_question_that_no_passage_answers_is_not_found():
    assert voted(InTurn(["unanswerable"] * 12)) == Answer("", 0.0, found=False, runners_up=())


def test_the_fitted_score_rises_with_agreement_and_decides_found():
    fitted = ("qa.doubt=fitted", "qa.doubt.threshold=0.6")
    agreed = voted(InTurn(["Petra"] * 12), *fitted)
    split = voted(InTurn([f"{letter}lf" for letter in "ABCDEFGHIJKLM"]), *fitted)
    assert 0 < split.score < agreed.score < 1
    assert (agreed.found, split.found) == (True, False)


@pytest.mark.parametrize(("room", "budget", "most"), [(12_000, None, 12_000), (10**6, 3000, 3000)])
def test_a_long_context_reader_gets_the_best_passages_at_once_in_the_storys_order(room, budget, most):
    reader = InTurn(["over the marsh"], room)
    answer = narrkit.ask(
        NOVEL, "Where did the string snap in the rain?", f"qa.budget={budget or 'null'}", reader=reader
    )
    (excerpt,) = reader.given
    assert most - 1500 < len(excerpt) <= most
    end = 0
    for part in excerpt.split("\n\n"):
        end = NOVEL.index(part, end) + len(part)
    (span,) = answer.evidence
    assert NOVEL[span.start : span.end] == span.text == "The string snapped over the marsh."
    assert (answer.found, span.chapter) == (True, "CHAPTER IV. The Kite")


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(1, 200)), min_size=1, max_size=6))
def test_an_excerpts_sentences_lead_back_to_the_story(places):
    excerpt = Excerpt(DAYS, [Span.of(DAYS, start, start + length) for start, length in places])
    for sentence in narrkit.sentences(excerpt.text):
        span = excerpt.in_story(sentence)
        assert DAYS[span.start : span.end] == span.text == sentence.text


def test_a_retriever_that_makes_up_a_passage_is_caught():
    class Inventing(Retriever):
        def retrieve(self, questions, count):
            return [[Passage(Span(0, 5, "Petra"), 1.0)] for _ in questions]

    with pytest.raises(narrkit.NarrkitError, match="not the story's text"):
        narrkit.ask(DAYS, "Who?", reader="tfidf", retriever=Inventing())


@pytest.mark.parametrize(
    ("overrides", "retriever", "doubt", "precision"),
    [
        ([], "hybrid", "votes", "int8"),
        (["precision=float32"], "hybrid", "votes", "float32"),
        (["qa.t5_precision=float32"], "hybrid", "votes", "float32"),
        (["qa=quick"], "lexical", "votes", "int8"),
        (["qa.doubt=fitted"], "hybrid", "fitted", "int8"),
        (["reader=tfidf"], "lexical", "words", None),
        (["reader=tfidf", "qa.doubt.threshold=0.33"], "lexical", "words", None),
        (["reader=tfidf", "retriever=hybrid", "qa.doubt.threshold=0.5"], "hybrid", "fitted", None),
    ],
)
def test_the_config_of_a_long_story_names_what_runs(tiny, overrides, retriever, doubt, precision):
    model = {"model": tiny("t5")} if precision else {}
    job = for_long_stories(Job.compose("ask", overrides, model))
    assert name_of(job.components["qa"].retriever) == retriever
    assert name_of(job.components["qa"].doubt) == doubt
    assert not precision or job.components["reader"].model.precision == precision
    assert for_long_stories(job) == job


@pytest.mark.parametrize(
    ("overrides", "is_fitted"),
    [
        ([], True),
        (["model.precision=float32"], True),
        (["model.id=google/flan-t5-large"], False),
        (["model.adapter=runs/mine"], False),
        (["template={question} {passage}"], False),
    ],
)
def test_the_fitted_confidence_is_only_for_the_reader_that_it_was_fitted_to(overrides, is_fitted):
    assert is_fitted_to(narrkit.load(Reader, "prompt", *overrides)) == is_fitted


def test_another_readers_answer_is_found_by_its_share_of_the_votes():
    settings = ("qa.doubt=votes", "qa.passages=4", "qa.last_word=0")
    agreed = voted(InTurn(["Petra", "Petra", "Petra", "Anton"]), *settings)
    split = voted(InTurn(["Petra", "Anton", "Idris", "Ilse"]), *settings)
    assert [(answer.score, answer.found) for answer in (agreed, split)] == [(0.75, True), (0.25, False)]


@pytest.mark.parametrize("doubt", ["fitted", "votes"])
def test_a_unanimous_answer_is_not_found_if_the_reader_says_that_its_evidence_does_not_answer(doubt):
    def voted_with(probability):
        reader = InTurn(["Petra"] * 12)
        reader.answerability = lambda questions: [probability for one in questions if "the goat" in one.passage]
        return voted(reader, f"qa.doubt={doubt}")

    sure, unsure = voted_with(0.9), voted_with(0.3)
    assert (sure.found, unsure.found, unsure.text) == (True, False, "Petra")
    assert (sure.score > unsure.score) == (doubt == "fitted")


def test_a_t5_reads_only_a_long_story_in_int8_and_keeps_what_it_has_set_up(tiny):
    @dataclass
    class Telling(Reader):
        model: narrkit.Model
        mood: str = field(default="unready", init=False)

        def answer(self, questions):
            return [Answer(f"{self.mood} in {self.model.chosen_precision}") for _ in questions]

    reader = Telling(narrkit.Model(tiny("t5")))
    reader.mood = "ready"
    questions = [Question("Who?", "Petra ran."), Question("Who?", DAYS)]
    answers = narrkit.read(reader, questions, narrkit.load(Strategy, "quick"))
    assert [answer.text for answer in answers] == ["ready in float32", "ready in int8"]


def test_a_guess_comes_after_the_best_passages(cli, tmp_path):
    (tmp_path / "book.txt").write_text(NOVEL, encoding="utf-8")
    command = ("ask", "book.txt", "reader=tfidf", "-q", "Which admiral polished sixty golden spoons aboard?")
    (answer,) = json.loads(cli(*command, "--json").out)
    best = answer["passages"][0]
    assert (answer["found"], best["chapter"]) == (False, "CHAPTER V. The Well")
    assert NOVEL[best["start"] : best["end"]] == best["text"]
    printed = cli(*command).out
    assert printed.index("does not seem to say") < printed.index("The twins dug a well") < printed.index("Best guess")


def test_explain_shows_scores_and_runners_up_with_their_chapters(cli, tmp_path):
    (tmp_path / "book.txt").write_text(NOVEL, encoding="utf-8")
    command = ("ask", "book.txt", "reader=tfidf", "-q", "Who sold the spoons?", "--explain")
    (answer,) = json.loads(cli(*command, "--json").out)
    assert answer["answer"] == "Their aunt sold the spoons at the fair."
    assert answer["runners_up"][0]["score"] <= answer["score"]
    assert answer["runners_up"][0]["evidence"][0]["chapter"].startswith("CHAPTER")
    assert f"or: {answer['runners_up'][0]['answer']} [" in cli(*command).out
