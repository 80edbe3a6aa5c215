import pytest

import narrkit
from narrkit import Evaluator, Prediction


def score(name, text, references, /, **settings):
    return narrkit.load(Evaluator, name, **settings).score([Prediction(text, references)])[0]


def test_rouge_takes_the_best_stemmed_reference():
    references = ("the goats climbed the roof", "turnips")
    # All three words are in the first reference's five.
    assert score("rouge", "the goat climbs", references)["rougeL"] == pytest.approx(75)
    assert score("rouge", "the goat climbs", references, references="mean")["rougeL"] == pytest.approx(37.5)
    assert score("rouge", "the goat climbs", references, measure="recall")["rougeL"] == pytest.approx(60)
    assert score("rouge", "the goat climbs", references, stem=False)["rougeL"] == pytest.approx(25)


def test_rouge_says_when_it_cannot_see_the_references(caplog):
    assert score("rouge", "коза", ("коза",))["rougeL"] == 0
    assert "only the letters a to z" in caplog.text


@pytest.mark.parametrize(
    ("text", "reference", "expected"),
    [("The Goat.", "a goat", 100), ("Zoë’s", "zoë's", 100), ("goats", "goat", 0), ("", "A", 0), ("", "?", 0)],
)
def test_exact_match(text, reference, expected):
    assert score("exact-match", text, (reference,)) == {"exact_match": expected}


@pytest.mark.parametrize("name", ["rouge", "exact-match"])
def test_no_reference_is_no_score(name):
    assert score(name, "a goat", ()) == {}
