import pytest

import narrkit
from narrkit_parrot import Annotator, Mark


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
        ("They slept in a cave.", "in a cave", "ARGM-LOC", "where"),
        ("She crept into the cellar.", "into the cellar", "ARGM-DIR", "where"),
        ("He crossed by boat.", "by boat", "ARGM-MNR", "how"),
        ("He found the mill where she worked.", "the mill", "ARGM-LOC", "where"),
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


@pytest.mark.parametrize("sentence", ["Here is the key.", "They agreed on the price.", "The truth came out."])
def test_what_only_looks_like_a_place_or_direction_has_no_role(sentence):
    (marks,) = narrkit.load(Annotator, "spacy").annotate([sentence])
    assert [mark for mark in marks if mark.source == "roles"] == []
