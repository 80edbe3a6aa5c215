import csv
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError, Story
from narrkit.runs.story_matching import without_ending
from samples import Prefacing

HEADER = ["storyid", "storytitle", *(f"sentence{number}" for number in range(1, 6))]
CORPUS = [
    ["s1", "Mill", "Petra had a mill.", "Rain fell.", "The river rose.", "The wheel broke.", "She sold it."],
    ["s2", "Goat", "Zoë had a goat.", "It ran.", "She called.", "It came back.", "All was well."],
    ["s3", "Kite", "Idris had a kite.", "It tore.", "He sewed it.", "It flew.", "All was well."],
]
LEAD_UPS = [" ".join(row[2:6]) for row in CORPUS]


def save(name, *rows):
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return name


@pytest.fixture
def corpus():
    save("roc/validation.csv", HEADER, CORPUS[0])
    save("roc/test.csv", HEADER, *CORPUS)
    return "roc"


@dataclass
class Copying(narrkit.Generator):
    """Would copy the references, if it got any."""

    def generate(self, endings):
        return [Story(one.text, " ".join([*(one.references or ["Bells tolled."]), one.text])) for one in endings]


def endings_in(path, split=None):
    return [(one.id, one.text) for one in narrkit.load(narrkit.Dataset, "rocstories").load(Path(path), split)]


def test_a_generator_never_sees_the_references_and_the_ending_earns_no_score(corpus):
    run = narrkit.evaluate(corpus, generator=Copying())
    assert run.results["signature"].startswith("rocstories:test|n:3|rouge")
    assert [line["references"] for line in run.predictions()] == [[lead_up] for lead_up in LEAD_UPS]
    assert run.stories()[0].text == "Bells tolled. She sold it."
    assert (run.metrics["rouge1"]["value"], run.metrics["answer_words"]["value"]) == (0, 2)
    assert narrkit.score(run).metrics == run.metrics
    save("roc/test.csv", HEADER, *CORPUS[:2], [*CORPUS[2][:2], "Idris had two kites.", *CORPUS[2][3:]])
    with pytest.raises(InputError, match="the data's hash"):
        narrkit.evaluate(corpus, generator=Copying(), out=run.path)


def test_the_datasets_evaluators_can_be_set_up_and_a_reader_is_refused(cli, corpus):
    assert (
        "stem: false"
        in cli("config", "eval", "generator=prompt", "dataset=rocstories", "evaluator.rouge.stem=false").out
    )
    assert "add generator=NAME" in cli("eval", "reader=tfidf", "--data", corpus).err


def test_the_official_files_are_read_with_and_without_splits(corpus):
    spring = save("official/ROCStories__spring2016 - ROCStories_spring2016.csv", HEADER, CORPUS[0])
    save("official/ROCStories_winter2017 - ROCStories_winter2017.csv", HEADER, CORPUS[1])
    assert endings_in(spring) == endings_in(corpus, "dev") == [("s1", "She sold it.")]
    assert endings_in("official") == [("s1", "She sold it."), ("s2", "All was well.")]
    with pytest.raises(InputError, match="Unknown split 'test'"):
        endings_in("official", "test")

    header = ["InputStoryid", *(f"InputSentence{number}" for number in range(1, 5))]
    header += ["RandomFifthSentenceQuiz1", "RandomFifthSentenceQuiz2", "AnswerRightEnding"]
    row = ["c1", *CORPUS[0][2:6], "She ate it.", "She sold it.", "2"]
    save("official/cloze_test_val__spring2016 - cloze_test_ALL_val.csv", header, row)
    assert endings_in("official", "validation") == [("c1", "She sold it.")]
    with pytest.raises(InputError, match="row 2 has no sentence5"):
        endings_in(save("short.csv", HEADER, CORPUS[0][:-1]))


def test_peoples_stories_and_imported_ones_are_runs_like_any_other(cli, corpus):
    own = narrkit.evaluate(corpus, generator=Prefacing("Rain fell."), out="own", sample=2)
    assert cli("score", "--predictions", corpus, "--sample", 2, "--out", "people").status == 0
    rows = [(row[0], row[6], f"{lead_up} {row[6]}", "sad") for row, lead_up in zip(CORPUS, LEAD_UPS, strict=True)]
    save("theirs.csv", ("id", "Ending", "Prediction", "Mood"), *reversed(rows))
    assert cli("score", "--predictions", "theirs.csv", "--data", corpus, "--sample", 2, "--out", "theirs").status == 0

    people, theirs = narrkit.Run("people"), narrkit.Run("theirs")
    assert people.stories() == theirs.stories()
    assert (theirs.metrics["rougeL"]["value"], theirs.results["slices"]["mood"]["sad"]["n"]) == (100, 2)
    found = narrkit.compare(people, theirs, own, metric="rougeL")
    assert [(one.name_a, one.difference > 0) for one in found] == [
        ("people", False),
        ("people", True),
        ("theirs.csv", True),
    ]
    assert cli("report", "own", "people", "theirs", "--out", "report.html").status == 0
    assert cli("study", "create", "pairwise", "own", "theirs", "--out", "study").status == 0
    assert narrkit.score(theirs).predictions() == theirs.predictions()
    with pytest.raises(InputError, match="made elsewhere"):
        narrkit.rerun("theirs/config.yaml")


def test_a_table_alone_gives_the_same_run_with_or_without_the_endings_in_its_stories(cli, caplog):
    Path("endings.txt").write_text("She sold it.\nAll was well.\nThey slept.")
    own = narrkit.evaluate("endings.txt", generator=Prefacing("Rain fell."), evaluator="length")
    rows = [{"ending": story.ending, "output": story.lead_up} for story in own.stories()]
    rows[0]["output"] += " she sold it ."
    rows[1]["output"] += " All was well."
    Path("theirs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    theirs = narrkit.score(predictions="theirs.jsonl", evaluator="length")
    assert [story.text for story in theirs.stories()] == [story.text for story in own.stories()]
    assert [one.difference for one in narrkit.compare(own, theirs)] == [0]
    assert "Only 2 of the 3 stories" in caplog.text
    shuffled = narrkit.score(predictions=rows[::-1], data="endings.txt", evaluator="length")
    assert shuffled.predictions() == theirs.predictions()


@pytest.mark.parametrize(
    ("prediction", "lead_up"),
    [
        ("Rain fell. He left.", "Rain fell."),
        ("Rain fell\nHe left.", "Rain fell"),
        ('She said, "Go!" **he  left**', 'She said, "Go!"'),
        ("He left. He left.", "He left."),
        ("He left.", ""),
        ("She cried when he left.", None),
        ("Rain fell. She left.", None),
        ("He left. Rain fell.", None),
        ("", None),
    ],
)
def test_only_the_ending_itself_is_taken_off(prediction, lead_up):
    assert without_ending(prediction, "He left.") == lead_up


@pytest.mark.parametrize(
    ("endings", "message"),
    [
        (["All was well."] * 2, '1 of 3 endings have no story, such as "She sold it."'),
        (["She sold it.", "All was well."], 'The ending "All was well." needs 2 of the rows, and is in 1'),
        (["She sold it."] * 2, "needs 1 of the rows, and is in 2"),
        (["They slept."], "which the data lacks"),
    ],
)
def test_a_missing_or_extra_story_is_named(corpus, endings, message):
    with pytest.raises(InputError, match=message):
        narrkit.score(predictions=[{"ending": ending, "prediction": "Rain fell."} for ending in endings], data=corpus)


def test_a_faulty_table_of_stories_is_reported_as_one(cli):
    Path("commas.csv").write_text("ending,prediction\nShe sold it.,Rain fell, and fell.")
    assert "under no heading" in cli("score", "--predictions", "commas.csv").err
    save("added.csv", [*HEADER, "generated"], [*CORPUS[0], "Rain fell."])
    assert "has no column 'ending'" in cli("score", "--predictions", "added.csv").err
