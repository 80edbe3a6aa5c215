"""Statements that are changed after answers are in."""

import pytest

import narrkit
from narrkit import InputError
from rating import filled_batch, rows_of, save

QUESTIONS = "study/private/questions.csv"


@pytest.fixture
def build(story_runs):
    """Builds five sheets, each with the same one story."""

    def create():
        narrkit.create_study("entropy", story_runs[0], out="study", raters=5, items=1)

    create()
    return create


def collect(sheets):
    """Raters on odd sheets find every statement true, and the others false."""
    rows = filled_batch(lambda row: str(int(row["sheet"][-1]) % 2), sheets)
    save(f"responses/{min(sheets)}.csv", rows)


def reword(count):
    rows = rows_of(QUESTIONS)
    old = rows[0]["question"]
    for number, row in enumerate(rows[:count]):
        row["question"] = f"New statement {number}."
    save(QUESTIONS, rows)
    return old


def entropy():
    (system,) = narrkit.score_study("entropy", "responses", study="study")
    return system["median"]


def test_answers_stay_tied_to_the_old_words_and_the_change_is_named(build, caplog):
    collect({1, 2, 3, 4})
    old = reword(1)
    assert entropy() == 1
    assert 'on no page, so no rater answered them: "New statement 0."' in caplog.text
    build()
    assert entropy() == 1
    assert (
        f'4 answers are to statements that have been changed since, and are scored as the raters saw them: "{old}"'
        in caplog.text
    )


def test_a_wording_that_one_late_rater_saw_does_not_count_as_agreement(build, caplog):
    collect({1, 2, 3, 4})
    reword(7)
    build()
    collect({5})
    assert entropy() == 1
    assert '7 answers are left out, as too few raters saw their wording: "New statement 0."' in caplog.text


def test_unchanged_statements_keep_all_their_raters_when_others_are_deleted_or_reworded(build):
    collect({1})
    reword(2)
    save(QUESTIONS, rows_of(QUESTIONS)[1:])
    build()
    collect({2, 3})
    (system,) = narrkit.score_study("entropy", "responses", study="study")
    two_against_one = 0.918296
    assert system["median"] == pytest.approx((1 + 5 * two_against_one) / 6)
    assert (system["fewest_raters"], system["most_raters"]) == (2, 3)


def test_there_is_no_entropy_if_no_two_raters_saw_one_wording(build):
    collect({1})
    reword(7)
    build()
    collect({2})
    with pytest.raises(InputError, match="No two raters saw the same statement"):
        entropy()
