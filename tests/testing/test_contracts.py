import json
import random
from dataclasses import dataclass, field, replace

import pytest

import narrkit
from narrkit import (
    Answer,
    Backend,
    Completion,
    Dataset,
    Evaluator,
    Generator,
    Objective,
    Passage,
    PreparedBatch,
    Reader,
    Retriever,
    Span,
    Story,
)
from narrkit.core.interfaces import CorpusEvaluator
from narrkit.testing import check, examine


def made(kind, method, body, **attributes):
    return dataclass(type("Broken", (kind,), {method: lambda self, *given, **named: body(*given), **attributes}))()


def first_words(questions):
    return [Answer(question.passage.split()[0]) for question in questions]


def by_length(questions):
    return first_words(sorted(questions, key=lambda question: len(question.passage)))


def only_short(questions):
    return [Answer(range(500)[len(question.passage)] * "a") for question in questions]


def byte_offsets(questions):
    return [Answer("x", evidence=(Span(len(one.passage[:-2].encode()), 9999, one.passage[-2:]),)) for one in questions]


def openings(question, count):
    return [Passage(Span.of(question.passage, 0, 40 + place), 1 / (place + 1)) for place in range(count)]


def retriever(find=openings, change=lambda passage: passage):
    def retrieve(questions, count):
        return [list(map(change, find(question, count))) for question in questions]

    return made(Retriever, "retrieve", retrieve)


def last_words_at_byte_offsets(question, count):
    size = len(question.passage.encode())
    return [Passage(Span(size - 20, size, question.passage[-20:]), 1.0)]


def only_in_short_stories(question, count):
    if len(question.passage) > 50_000:
        raise narrkit.InputError("Too long.")
    return openings(question, count)


def scoring(**directions):
    return made(Evaluator, "score", lambda predictions: [{"a": 1.0} for _ in predictions], **directions)


def counting(counts, total):
    def statistics(predictions):
        return [{"a": counts(prediction)} for prediction in predictions]

    return made(CorpusEvaluator, "statistics", statistics, total=lambda self, metric, sums: total)


@dataclass
class Unsavable(Reader):
    pick: object = field(default=max)

    def answer(self, questions):
        return first_words(questions)


@pytest.mark.parametrize(
    ("component", "clause", "advice"),
    [
        (made(Reader, "answer", lambda qs: first_words(qs)[:2]), "count and form", "one for each"),
        (made(Reader, "answer", lambda qs: iter(first_words(qs))), "count and form", "Return a list"),
        (made(Reader, "answer", lambda qs: ["a" for _ in qs]), "count and form", "narrkit.Answer"),
        (made(Reader, "answer", lambda qs: [Answer("a", 7.0) for _ in qs]), "count and form", "from 0 to 1"),
        (made(Reader, "answer", by_length), "order", "restore its order"),
        (made(Reader, "answer", lambda qs: first_words(qs)[::-1]), "order", "restore its order"),
        (made(Reader, "answer", lambda qs: qs[0] and first_words(qs)), "an empty batch", "empty result"),
        (
            made(Reader, "answer", lambda qs: [Answer(q.passage.encode("ascii").decode()) for q in qs]),
            "non-ASCII text",
            "UTF-8",
        ),
        (made(Reader, "answer", byte_offsets), "non-ASCII text", "Count characters"),
        (made(Reader, "answer", only_short), "a long text", "Define `fits`"),
        (
            made(Reader, "answer", lambda qs: [Answer(str(random.random())) for _ in qs]),
            "the same output again",
            "seed",
        ),
        (made(Reader, "answer", lambda qs: first_words(q for q in qs if not q.choices)), "multiple choice", "for each"),
        (made(Reader, "answer", first_words, choosing=lambda self: None), "multiple choice", "how it picks"),
        (retriever(change=lambda passage: passage.span), "count and form", "narrkit.Passages"),
        (retriever(lambda question, count: openings(question, count + 1)), "count and form", "at most"),
        (retriever(lambda question, count: openings(question, count)[::-1]), "count and form", "most relevant first"),
        (retriever(change=lambda passage: replace(passage, relevance=7.0)), "count and form", "from 0 to 1"),
        (retriever(change=lambda passage: replace(passage, span=Span(0, 1, "?"))), "count and form", "its offsets"),
        (made(Retriever, "retrieve", lambda qs, count: [openings(q, count) for q in qs[::-1]]), "order", "restore"),
        (made(Retriever, "retrieve", lambda qs, count: qs[0] and [[] for _ in qs]), "an empty batch", "empty result"),
        (retriever(last_words_at_byte_offsets), "non-ASCII text", "Count characters"),
        (retriever(only_in_short_stories), "a long text", "any length"),
        (
            retriever(lambda question, count: [Passage(Span.of(question.passage, 0, random.randrange(9999)), 1.0)]),
            "the same output again",
            "seed",
        ),
        (scoring(lower_is_better="a"), "its metrics' directions", "with a comma"),
        (scoring(lower_is_better=("a",), higher_is_better=("a",)), "its metrics' directions", "in one"),
        (counting(lambda prediction: [1] * len(prediction.text), 1.0), "statistics that add up", "differ in length"),
        (counting(lambda prediction: [1], float("inf")), "statistics that add up", "finite"),
        (Unsavable(), "settings survive a round trip", "YAML can hold"),
        (
            made(Generator, "generate", lambda es: [Story(e.text, " ".join(e.text.split())) for e in es]),
            "count and form",
            "Story.backward",
        ),
        (made(Evaluator, "score", lambda ps: [{"a": float("nan")} for _ in ps]), "count and form", "finite"),
        (
            made(Backend, "generate", lambda m, ps, d: [Completion("a", 0) for _ in ps]),
            "count and form",
            "decoding.count",
        ),
        (
            made(Objective, "prepare", lambda items, seed: PreparedBatch([narrkit.Example("a", "b", "")])),
            "form",
            "story_id",
        ),
        (made(Dataset, "load", lambda path, split: [narrkit.Ending("a")] * 2), "records with unique ids", "its own"),
    ],
)
def test_each_way_of_breaking_the_contract_is_caught_and_explained(component, clause, advice):
    (finding,) = (one for one in examine(component, data="sample") if one.clause == clause)
    assert finding.status == "failed"
    assert advice in finding.advice
    with pytest.raises(AssertionError, match=clause):
        check(component, data="sample")


@pytest.mark.parametrize("component", [retriever(), scoring(lower_is_better=("a",)), counting(lambda _: [1, 2], 0.5)])
def test_the_components_that_those_are_made_from_keep_it(component):
    check(component)


def test_an_evaluator_may_have_its_own_setting_for_a_direction():
    @dataclass
    class Released(Evaluator):
        higher_is_better: bool = True

        def score(self, predictions):
            return [{} for _ in predictions]

    check(Released())


def test_a_reader_is_set_up_before_it_is_tried():
    @dataclass
    class Seeded(Reader):
        def set_up(self, seed, load_split):
            self.word = str(seed)

        def answer(self, questions):
            return [Answer(self.word) for _ in questions]

    check(Seeded())


@pytest.mark.parametrize(
    "name",
    ["tfidf", "lexical", "rouge", "exact-match", "bleu", "supervised", "backward", "lead-ups", "parrot-clauses"],
)
def test_narrkits_own_components_keep_the_contract(cli, name):
    assert {one["status"] for one in json.loads(cli("plugins", "check", name, "--json").out)} == {"passed"}
