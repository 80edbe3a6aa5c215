import pytest

from narrkit.judging.verdicts import verdict_in


@pytest.mark.parametrize(
    "reply",
    [
        "{x}",
        " ({x}). ",
        "**Story {x}**",
        '"{x}"',
        "{x}, because Story {y} rambles.",
        "{x}.\n\nStory {y} has events out of order.",
        "{x} is better.",
        "Story {x} is better than Story {y}.",
        "Story {x}'s events occur in a more plausible order. Story {y} starts well, but drifts.",
        "Story {y}, while vivid, is incoherent. Story {x} is clearly stronger.",
        "Story {y}: confusing.\nStory {x}: clear.\n\n**Verdict:** {x}",
        "Story {y} is more enjoyable at first. It then drifts, so the answer is {x}.",
        "A good story needs a cause, and one of them has it.\n\n{x}",
        "I prefer Story {x} over Story {y}.",
        '{{"answer": "{x}"}}',
    ],
)
def test_a_preference_is_found(reply):
    assert verdict_in(reply.format(x="A", y="B")) == "A"
    assert verdict_in(reply.format(x="B", y="A")) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "C",
        "Neither.",
        "Each story is good.",
        "A close call.",
        "A more plausible order is in neither.",
        "I found the story a bit dull.",
        "A or B",
        "Answer: A and B",
        "N/A",
        "A.I. models have no taste.",
        "A\nB",
        "I cannot choose A.",
        "Neither Story A nor Story B is better.",
        "I don't think Story A is better.",
        "Story A is not better.",
        "Story A could be better.",
        "Story A is more confusing.",
        "Story A (the first) is worse.",
        "Story A as a whole is weak.",
        "Story A - confusing. Story B - muddled.",
        "Story A is better in places, but B has its merits.",
        "Story A is more enjoyable. Story B is more coherent.",
        "Reply with only the letter A or B.",
    ],
)
def test_an_unclear_reply_is_no_verdict(reply):
    assert verdict_in(reply) is None


def test_lower_case_and_a_declared_tie():
    assert list(map(verdict_in, ["a", "story b", "Tie."])) == ["A", "B", "tie"]
