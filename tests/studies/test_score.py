import json
from pathlib import Path

import numpy as np
import pytest

import narrkit
from narrkit import InputError
from narrkit.studies.statistics import gwet_agreement, median_estimate

ENTROPY, PAIRWISE, LIKERT = (
    "rater,system,story,question,answer",
    "rater,question,winner,loser",
    "rater,system,item,rating",
)

# The four-rater example in Gwet's Handbook of Inter-Rater Reliability (2014), by subject.
GWET = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]


def table(header, rows):
    Path("responses.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return "responses.csv"


@pytest.mark.parametrize(("wins", "p"), [(31, 0.0129), (32, 0.0057), (29, 0.0519)])
def test_the_papers_counts_give_its_p_values(cli, wins, p):
    rows = [
        (rater, "quality", *(("edgar", "bart") if rater >= 46 - wins else ("bart", "edgar"))) for rater in range(46)
    ]
    (found,) = json.loads(cli("study", "score", "pairwise", table(PAIRWISE, rows), "--json").out)
    assert (found["a"], found["b"], found["wins_a"], found["wins_b"]) == ("edgar", "bart", wins, 46 - wins)
    assert (round(found["p"], 4), found["p_two_sided"]) == (p, pytest.approx(2 * found["p"]))
    header, *_, row = cli("study", "score", "pairwise", "responses.csv").out.strip().splitlines()
    assert header.index("two-sided") < header.index("one-tailed")
    assert row.split()[-2:] == [f"{found['p_two_sided']:.4f}", f"{p:.4f}"]


def test_agreement_matches_gwets_own_package():
    rows = [(rater, "a", item, rating) for item, own in enumerate(GWET) for rater, rating in enumerate(own)]
    scores = narrkit.score_study("likert", table(LIKERT, rows))
    assert (round(scores["agreement"], 5), round(scores["agreement_ordinal"], 5)) == (0.77544, 0.89894)
    (system,) = scores["systems"]
    assert system["low"] < system["mean"] == pytest.approx(103 / 41)
    assert gwet_agreement([[1], [2]], 5, weighted=False) is None


def test_entropy_is_in_bits_averaged_by_story_with_the_median_over_stories():
    given = {"one": ["TRUE t yes 1", "T F no Yes"], "two": ["1 0 0 0.0", "f f f f"], "three": ["1 1 0 0", "0 0 1 1"]}
    rows = [
        (rater, "edgar", story, question, answer)
        for story, questions in given.items()
        for question, answers in enumerate(questions)
        for rater, answer in enumerate(answers.split())
    ]
    (found,) = narrkit.score_study("entropy", table(ENTROPY, rows), plot="figure.svg")
    assert found["by_story"] == pytest.approx({"one": 0.5, "two": 0.811278 / 2, "three": 1.0})
    assert (found["median"], found["stories"], found["raters"], found["high"]) == (0.5, 3, 4, 1.0)
    assert ">edgar<" in Path("figure.svg").read_text()


def test_raters_who_follow_a_pattern_are_excluded_by_name(caplog):
    answers = {
        "honest": "11010001101110",
        "idle": "1" * 14,
        "zigzag": "10" * 7,
        "waltz": "110" * 4 + "11",
        "brief": "1111",
    }
    rows = [(rater, "s", place // 7, place % 7, one) for rater, own in answers.items() for place, one in enumerate(own)]
    (found,) = narrkit.score_study("entropy", table(ENTROPY, rows))
    assert [one["rater"] for one in found["excluded"]] == ["idle", "zigzag", "waltz"]
    assert found["raters"] == 2
    assert "zigzag is excluded: all 14 answers repeat the pattern true, false" in caplog.text
    assert narrkit.score_study("entropy", "responses.csv", keep_all=True)[0]["raters"] == 5


def test_systems_are_tested_against_each_other():
    rows = [
        (f"{system}{story}{r}", system, story, 1, r * split)
        for system, split in (("a", 0), ("b", 1))
        for story in range(8)
        for r in (0, 1)
    ]
    agreed, split = narrkit.score_study("entropy", table(ENTROPY, rows))
    assert (agreed["median"], split["median"]) == (0, 1)
    assert agreed["p"]["b"] == split["p"]["a"] < 0.001


@pytest.mark.parametrize("stories", [6, 11, 30])
def test_the_medians_interval_covers(stories):
    found = [median_estimate(list(sample)) for sample in np.random.default_rng(0).beta(2, 2, (1500, stories))]
    assert 0.93 <= np.mean([one.low <= 0.5 <= one.high for one in found]) <= 0.97


@pytest.mark.parametrize(
    ("kind", "header", "rows", "message"),
    [
        ("entropy", ENTROPY, ["r,s,1,1,yes", "r,s,1,2,maybe"], "row 3 has the answer 'maybe'"),
        ("entropy", ENTROPY, ["r,s,1,1,yes", "r,s,1,1,no"], "row 3 is rater r's second answer.*row 2"),
        ("entropy", ENTROPY, ["r,s,1,1,"], "row 2 has no answer"),
        ("likert", LIKERT, ["r,s,1,6"], "row 2 has the rating '6'"),
        ("likert", LIKERT, ["r,s,1,2.5"], "row 2 has the rating '2.5'"),
        ("likert", LIKERT, ["r,edgar,1,2", "r,EDGAR,2,2"], "row 3 has 'EDGAR'.*Spell it one way"),
        ("pairwise", PAIRWISE, ["r,q,a,b", "r,q,b,a"], "row 3 is rater r's second answer.*`pair` column"),
        ("pairwise", PAIRWISE, ["r,q,a,a"], "both winner and loser"),
    ],
)
def test_a_faulty_response_is_named_with_its_row(kind, header, rows, message):
    with pytest.raises(InputError, match=message):
        narrkit.score_study(kind, table(header, [row.split(",") for row in rows]))


def test_a_rater_may_judge_several_pairs():
    (found,) = narrkit.score_study("pairwise", table(f"{PAIRWISE},pair", ["rqab1", "rqab2"]))
    assert (found["wins_a"], found["p"]) == (2, 0.25)


@pytest.mark.parametrize("sample", ["entropy-1", "likert-1", "entropy-2", "pairwise-2"])
def test_a_stored_study_scores_as_it_did(sample):
    """Each sample is a key in one format, with responses as that format's pages saved them."""
    folder = Path(__file__).parents[1] / "stored/studies" / sample
    scores = narrkit.score_study(sample.partition("-")[0], folder / "responses", study=folder)
    assert scores == json.loads(
        (folder / "scores.json").read_text(), parse_float=lambda text: pytest.approx(float(text))
    )
