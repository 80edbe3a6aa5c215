"""People's stories in a study, from a file or as a run with no steps."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import narrkit
from narrkit import Generator, InputError, Story
from narrkit.studies.key import Key
from rating import answer, download, filled_batch, give_name, rows_of, save, sheet_address
from samples import Prefacing


@dataclass
class WrittenElsewhere(Generator):
    def generate(self, endings):
        return [Story(ending.text, f"A fox came. {ending.text}", ()) for ending in endings]


def imported_run(endings):
    """A run of stories with no steps and with ids of their own."""
    narrkit.generate(endings, generator=WrittenElsewhere(), out="people")
    lines = narrkit.Run("people").predictions()
    assert not any(line["steps"] for line in lines)
    renamed = [line | {"id": f"roc-{line['id']}", "story_id": f"roc-{line['id']}"} for line in lines]
    Path("people/predictions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in renamed))
    return "people"


def paired_endings():
    """The mill that both stories end with, for each pair in the batch."""
    rows = [row for row in rows_of("study/public/batch.csv") if "Wen" not in row["Story A"]]
    assert all(row["Story A"][-7:] == row["Story B"][-7:] for row in rows)
    return sorted({row["Story A"][-2] for row in rows})


def test_imported_stories_are_paired_by_ending_and_scored(page, story_runs, caplog):
    people = imported_run(["Petra sold mill 3.", "The bell rang.", "petra  sold mill 1."])
    narrkit.create_study("pairwise", "sysalpha", people, out="study", raters=2)
    assert paired_endings() == ["1", "3"]
    assert {entry.facts["pair"] for entry in Key.read(Path("study")).items.values() if entry.facts} == {"2", "4"}
    assert "2 of sysalpha's 4 stories are left out" in caplog.text
    assert "1 of people's 3 stories are left out" in caplog.text
    for number, name in ((1, "Ann"), (2, "Bo")):
        page.goto(sheet_address(number))
        give_name(page, name)
        answer(page)
        download(page)
    first = narrkit.score_study("pairwise", "responses", study="study")[0]
    assert (first["a"], first["b"], first["wins_a"], first["wins_b"]) == ("sysalpha", "people", 4, 0)


def test_imported_stories_are_in_an_entropy_study(story_runs):
    people = imported_run(["The bell rang.", "Idris flew home."])
    narrkit.create_study("entropy", "sysalpha", people, out="study", raters=2, items=2)
    save("filled.csv", filled_batch(lambda row: "True"))
    scores = narrkit.score_study("entropy", "filled.csv", study="study", keep_all=True)
    assert {one["system"]: one["stories"] for one in scores} == {"sysalpha": 2, "people": 2}


def test_a_file_of_stories_is_paired_by_how_each_closes(story_runs, caplog):
    Path("people.txt").write_text(
        "It was cold. Petra sold mill 2.\nPetra sold mill 1. She left.\nHo! Petra sold mill 0."
    )
    narrkit.create_study("pairwise", "sysalpha", out="study", human="people.txt")
    assert paired_endings() == ["0", "2"]
    assert "1 of human's 3 stories are left out" in caplog.text
    assert {entry.facts.get("a") for entry in Key.read(Path("study")).items.values()} == {"sysalpha", "human", None}


def test_several_stories_for_one_ending_each_have_their_own_partner():
    endings = ["Petra sold mill 1.", "Petra sold mill 2.", "Petra sold mill 1."]
    narrkit.generate(endings, generator=Prefacing("Rain fell."), out="rainy")
    narrkit.create_study("pairwise", "rainy", imported_run(endings), out="study")
    assert {entry.facts["pair"] for entry in Key.read(Path("study")).items.values() if entry.facts} == {"1", "2", "3"}


def test_stories_with_no_ending_in_common_are_refused(story_runs):
    with pytest.raises(InputError, match="No ending has a story from each of sysalpha, people"):
        narrkit.create_study("pairwise", "sysalpha", imported_run(["The bell rang."]), out="study")
    assert not Path("study").exists()
