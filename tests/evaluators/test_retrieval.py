import csv
from dataclasses import dataclass

import pytest

import narrkit
from narrkit import Answer, Evaluator, Prediction, Question, Reader, Retrieval, Retriever, Span, testing
from samples import FILLER, NOVEL, STORIES

STORY = f"{FILLER * 4} {STORIES['bell']}"
BELL, RAIN = Span.of(STORY, len(STORY) - len(STORIES["bell"]), len(STORY)), Span.of(STORY, 0, 200)


def scores(spans, answer="his own kettles", depth=12, marked=(), **settings):
    question = Question("What?", STORY, references=(answer,), reference_spans=marked)
    prediction = Prediction("", question.references, question, retrieval=Retrieval(tuple(spans), depth))
    return narrkit.load(Evaluator, "retrieval", **settings).score([prediction])[0]


def test_the_first_passage_with_the_answers_words_gives_the_rank():
    assert scores([RAIN, RAIN, RAIN, BELL, BELL]) == {"recall@12": 100, "recall@5": 100, "recall@1": 0, "mrr@12": 25}
    assert scores([RAIN] * 3 + [BELL], k=3) == {"recall@3": 0, "mrr@3": 0}
    assert scores([BELL], "melted copper kettles", k=1)["recall@1"] == 100
    assert scores([BELL], "old copper kettles", k=1)["recall@1"] == 0


def test_a_cutoff_beyond_what_was_asked_for_is_not_scored():
    assert scores([RAIN, BELL], depth=5) == {"recall@5": 100, "recall@1": 0}


def test_marked_spans_decide_in_place_of_the_words():
    touching = Span.of(STORY, 190, 400)
    assert scores([BELL, touching, Span.of(STORY, 50, 1000)], marked=(RAIN,))["mrr@12"] == pytest.approx(100 / 3)


@pytest.mark.parametrize(("answer", "is_scored"), [("kettles", True), ("rain", False), ("a zebra", False)])
def test_rare_only_leaves_out_answers_that_are_everywhere_or_nowhere(answer, is_scored):
    assert bool(scores([RAIN], answer, rare_only=True)) == is_scored


@pytest.fixture
def long_quiz(tmp_path):
    (tmp_path / "book.txt").write_text(NOVEL, encoding="utf-8")
    (tmp_path / "long.csv").write_text("story,question,answer\nbook.txt,Name the metal.,his own kettles\n")
    return "long.csv"


def test_a_retriever_is_scored_with_no_reader_and_the_oracle_finds_more(long_quiz):
    runs = [
        narrkit.evaluate(long_quiz, reader="none", retriever=name, evaluator="retrieval")
        for name in ("lexical", "oracle")
    ]
    assert [run.metrics["recall@1"]["value"] for run in runs] == [0, 100]
    assert runs[1].higher_is_better("mrr@12")
    assert narrkit.score(runs[1], "evaluator=retrieval", "evaluator.retrieval.k=3").metrics["mrr@3"]["value"] == 100
    testing.check(
        narrkit.load(Retriever, "oracle"),
    )


@pytest.mark.parametrize("room", [2000, 20_000])
def test_the_oracles_references_never_reach_the_reader(long_quiz, room):
    @dataclass
    class Peeking(Reader):
        def fits(self, question):
            assert not question.references
            return len(question.passage) <= room

        def answer(self, questions):
            return [Answer(" ".join(question.references) or "nothing") for question in questions]

    (line,) = narrkit.evaluate(long_quiz, reader=Peeking(), retriever="oracle").predictions()
    assert (line["prediction"], bool(line["retrieved"])) == ("nothing", True)


def test_the_oracle_refuses_a_question_with_no_reference():
    with pytest.raises(narrkit.InputError, match="Choose another retriever"):
        narrkit.ask(NOVEL, "Who?", reader="tfidf", retriever="oracle")


def test_fairytaleqa_is_scored_against_its_cited_sections(tmp_path):
    sections = [["section", "text"], [1, f"{STORIES['mill']} {FILLER}"], [2, STORIES["bell"]], [3, FILLER]]
    questions = [["cor_section", "question", "answer1", "answer4"], [2, "What did the smith melt?", "metal", ""]]
    for folder, name, rows in (("section-stories", "story", sections), ("questions", "questions", questions)):
        (tmp_path / "tales" / folder / "test").mkdir(parents=True)
        with (tmp_path / "tales" / folder / "test" / f"orsk-{name}.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows(rows)
    run = narrkit.evaluate("tales", "dataset.context=story", dataset="fairytaleqa", reader="none", evaluator="length")
    ((start, end),) = run.predictions()[0]["reference_spans"]
    assert next(iter(run.passages().values()))[start:end] == STORIES["bell"]
    assert narrkit.score(run, evaluator="retrieval").metrics["recall@1"]["value"] == 100
