import pytest

import narrkit
from narrkit import Evaluator, Prediction, Story


def score(name, before, ending="Petra thanked Anton for the new wheel."):
    story = Story(ending, f"{before} {ending}".strip())
    return narrkit.load(Evaluator, name).score([Prediction(story.text, story=story)])[0]


def test_repetition_is_the_share_of_a_sentence_that_is_said_again():
    assert score("repetition", "A flood came. Petra thanks Anton.") == {"proxy_repetition": 50}
    assert score("repetition", "") == {}


def test_cast_counts_the_endings_names_that_came_before():
    assert score("cast", "Petra's mill broke.") == {"proxy_cast_kept": 50}
    assert score("cast", "It rained.", ending="Farmers rejoiced.") == {}


@pytest.mark.real
def test_the_model_measures_prefer_a_story_that_fits():
    fitting, denied, unrelated = (
        "Anton carved a new wheel for Petra.",
        "Petra never thanked Anton.",
        "Soup boiled over.",
    )
    assert (
        score("contradiction", fitting)["proxy_contradiction"]
        < 50
        < score("contradiction", denied)["proxy_contradiction"]
    )
    assert score("ending-lift", fitting)["proxy_ending_lift"] > score("ending-lift", unrelated)["proxy_ending_lift"] + 1
    assert score("ending-lift", "") == {"proxy_ending_lift": pytest.approx(0)}
