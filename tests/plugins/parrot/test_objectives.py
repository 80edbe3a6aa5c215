import random

import pytest

import narrkit
from narrkit import BLANK, Model, Narrative, Objective
from narrkit_parrot import Annotator, Mark
from narrkit_parrot.additions.clauses.asking import queries
from narrkit_parrot.additions.clauses.distilled import DistilledObjective
from narrkit_parrot.additions.clauses.finding import find_clauses
from narrkit_parrot.additions.evidence import most_relevant_passage, passage_around
from narrkit_parrot.baselines import AnswerQuestionObjective
from narrkit_parrot.filters import Telling
from samples import LONG_TELLING, SHORT_TELLING, STORIES, Scripted

PAIR = Narrative(SHORT_TELLING, LONG_TELLING, "1", "miller")


def harvest(name, *overrides, items=(PAIR,), seed=0):
    return narrkit.load(Objective, name, "template={statement}|{passage}", *overrides).prepare(items, seed)


@pytest.mark.parametrize(
    ("sentence", "text", "label", "wh_type"),
    [
        ("Mary Holt left Paris on Monday.", "Mary Holt", "PERSON", "who"),
        ("Mary Holt left Paris on Monday.", "on Monday", "ARGM-TMP", "when"),
        ("She wept because the goat had gone.", "because the goat had gone", "ARGM-CAU", "why"),
        ("He sold the mill to pay his debts.", "to pay his debts", "ARGM-PRP", "why"),
        ("They danced in the barn.", "in the barn", "ARGM-LOC", "where"),
        ("She ran toward the river.", "toward the river", "ARGM-DIR", "where"),
        ("She called for help.", "for help", "ARGM-PRP", "why"),
        ("He paid with a coin.", "with a coin", "ARGM-MNR", "how"),
        ("In the barn she kept a goat.", "In the barn", "ARGM-LOC", "where"),
        ("He spoke softly.", "softly", "ARGM-MNR", "how"),
        ("The smith was very tired.", "very tired", "ADJP", "how"),
        ("The smith had melted his kettles.", "melted his kettles", "VP", "what"),
    ],
)
def test_the_annotator_finds_each_kind_of_span(sentence, text, label, wh_type):
    (marks,) = narrkit.load(Annotator, "spacy").annotate([sentence])
    wanted = Mark(sentence.index(text), sentence.index(text) + len(text), label)
    assert wanted in marks
    assert wanted.type == wh_type


@pytest.mark.parametrize("variant", ["random_spans=false", "random_spans=true", "reading=single"])
@pytest.mark.parametrize("seed", range(3))
def test_filling_in_the_masks_gives_back_three_sentence_segments(variant, seed):
    restored = []
    for example in harvest("parrot", variant, "mask={blank}", seed=seed).examples:
        statement, passage = example.input.split("|")
        assert passage == (SHORT_TELLING if variant == "reading=single" else LONG_TELLING)
        for span in example.target.split(BLANK)[1:]:
            statement = statement.replace(BLANK, span.strip(), 1)
        restored.append(statement)
    assert restored == [SHORT_TELLING.partition(" Petra")[0], "Petra waited in Orsk on Monday."]


def test_a_source_of_spans_can_be_turned_off():
    counts = harvest("parrot", "entities=[]", "phrases=[]").counts
    assert [name for topic, name in counts if topic == "sources"] == ["roles"]


def test_what_the_other_telling_cannot_answer_is_dropped_and_counted():
    found = harvest("parrot", items=[Narrative(STORIES["kite"], LONG_TELLING), Narrative(STORIES["kite"])])
    assert not found.examples
    assert found.counts["sentences", "dropped: unlike the other telling"] == 6
    assert found.counts["pairs", "dropped: no second telling"] == 1


def test_the_filters_use_rouge_precision_and_whole_words():
    from rouge_score.rouge_scorer import RougeScorer

    telling, text = Telling(LONG_TELLING), "Millers climb hills, and Petra's hat hat hat fell."
    assert (
        telling.precision(text)
        == RougeScorer(["rouge1"], use_stemmer=True).score(LONG_TELLING, text)["rouge1"].precision
    )
    assert telling.contains("Orsk")
    assert not telling.contains("Pet")


def test_evidence_is_cut_to_the_part_that_matters():
    spans = narrkit.sentences(" ".join(STORIES.values()))
    assert (
        most_relevant_passage(spans, "A kite string snaps.", 11)
        == "Idris flew a green kite. The string snapped over the marsh."
    )
    passages = {passage_around(spans, spans[9].start, spans[9].end, 25, random.Random(seed)) for seed in range(9)}
    assert all(spans[9].text in text and len(text.split()) <= 25 for text in passages)
    assert len(passages) > 1


def test_clauses_are_asked_in_one_tellings_words_and_answered_in_the_others():
    examples = harvest("parrot-clauses", "keep={}", "masks=1", "mask=[{type}]").examples
    asked = {example.input.partition("|")[0]: example.target for example in examples}
    assert asked["The miller sold his donkey because [why]."] == "the winter had left him with no money"
    assert asked["The miller [what] when he reached the market."] == "bought a fine red hat"
    assert all(example.target in example.input.partition("|")[2] for example in examples if "felt" not in example.input)


def test_a_feeling_that_only_one_telling_states_must_be_inferred():
    pair = Narrative("Anton dropped the wheel. He sat down.", "When Anton dropped the heavy wheel, he was furious.")
    examples = harvest("parrot-clauses", "keep={}", "masks=1", "mask=[{type}]", items=[pair]).examples
    assert ("angry", pair.text) in {
        (one.target, one.input.partition("|")[2]) for one in examples if "felt [how]" in one.input
    }


def test_ae_qg_keeps_only_real_questions():
    model = Model("scripted", backend=Scripted(["What then?", "Not a question."]))
    found = AnswerQuestionObjective(model).prepare([PAIR], seed=0)
    (example,) = found.examples
    assert example.input.startswith("question: What then? context: ")
    assert example.target in LONG_TELLING
    assert found.counts.total() == 2


@pytest.mark.parametrize(
    ("sentence", "question", "answer"),
    [
        ("Mary sold the farm to a stranger.", "Who sold the farm to a stranger?", "Mary"),
        ("Mary sold the farm to a stranger.", "What did Mary sell to a stranger?", "the farm"),
        ("Mary sold the farm to a stranger.", "What did Mary do with the farm?", "sold the farm to a stranger"),
        ("Mary covers the boat with a blanket.", "What does Mary cover the boat with?", "a blanket"),
        ("Mary has found three spoons.", "How many spoons has Mary found?", "three"),
        ("Mary bought a silver spoon.", "What kind of spoon did Mary buy?", "silver"),
        ("Mary wants to sell the farm.", "What does Mary want to do?", "sell the farm"),
        ("Mary sold the farm because she was poor.", "Why did Mary sell the farm?", "she was poor"),
        ("Mary visits her brother, John.", "Who is Mary's brother?", "John"),
    ],
)
def test_rules_ask_about_a_clause(sentence, question, answer):
    clauses = find_clauses(narrkit.load_pipeline("en_core_web_sm")(sentence))
    assert (question, answer) in {query[1:] for clause in clauses for query in queries(clause)}


@pytest.mark.parametrize(
    ("reply", "confidence", "targets"),
    [("the old farm", 1.0, ["the old farm"]), ("a goat", 1.0, []), ("a goat", 0.5, ["a goat"]), ("", 0.5, [])],
)
def test_the_stock_models_answer_is_the_target_if_it_agrees_or_is_confident(reply, confidence, targets):
    pair = Narrative("Mary sold the farm.", "At last Mary sold the old farm, and a goat.")
    model = Model("scripted", backend=Scripted([reply]))
    found = DistilledObjective(model, confidence=confidence, mask="[{type}]").prepare([pair], seed=0)
    assert model.backend.prompts == [f"question: What did Mary sell? context: {pair.parallel}"]
    statement = f"question: Mary sold [what]. context: {pair.parallel}"
    assert [(one.input, one.target) for one in found.examples] == [(statement, target) for target in targets]
