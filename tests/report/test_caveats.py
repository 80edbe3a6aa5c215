"""The runs' warnings, and why some runs are not compared, in a real browser."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pytest

import narrkit
from reporting import Knowing, edit, run, show, table, texts, unfold


@dataclass
class Doubting(Knowing):
    """Warns of every tenth question. It stops at the ids in `stops_at`, and fails on those in `broken`."""

    stops_at = broken = ()

    def answer(self, questions):
        for question in questions:
            if question.id in self.stops_at:
                raise OSError("the disk is full")
            if question.id in self.broken:
                raise ValueError("the reader broke")
            if int(question.id) % 10 == 0:
                logging.getLogger("narrkit").warning("<b>Doubt %s\ud83d", question.id)
        return super().answer(questions)


def test_warnings_reach_the_page_and_outlast_a_resume_but_a_retried_failure_does_not(page, monkeypatch):
    # pytest-xdist cannot pass on a captured log with half a surrogate pair in it.
    monkeypatch.setattr(logging.getLogger("narrkit"), "handlers", [logging.NullHandler()])
    monkeypatch.setattr(logging.getLogger("narrkit"), "propagate", False)
    table(66, answer=lambda number: "#N/A" if number == 1 else "Petra")
    monkeypatch.setattr(Doubting, "broken", ["3"])
    monkeypatch.setattr(Doubting, "stops_at", ["65"])
    with pytest.raises(OSError, match="disk is full"):
        narrkit.evaluate("table.jsonl", reader=Doubting(), evaluator="exact-match", out="doubting")
    monkeypatch.setattr(Doubting, "broken", ())
    monkeypatch.setattr(Doubting, "stops_at", ())
    for _ in range(2):
        narrkit.evaluate("table.jsonl", reader=Doubting(), evaluator="exact-match", out="doubting")
    show(page, run("plain"), "doubting")
    assert len(texts(page, ".run-warning:visible")) == 5
    unfold(page, "3 more warnings")
    of_the_data, *own = texts(page, ".run-warning")
    assert of_the_data.startswith("Warning: An error value such as #N/A is no reference")
    assert own == [f"Warning: Doubting: <b>Doubt {number}?" for number in range(0, 70, 10)]


def test_recording_warnings_leaves_them_printed_for_a_program_without_logging(capsys, monkeypatch):
    monkeypatch.setattr(logging.getLogger("narrkit"), "propagate", False)
    ours = run("ours", table(2, answer=["#N/A", "Petra"].__getitem__))
    (warning,) = narrkit.Run(ours).results["warnings"]
    assert warning in capsys.readouterr().err


def test_runs_that_are_not_compared_are_given_the_reason(page):
    def reasons(*runs):
        show(page, *runs)
        return texts(page, ".not-compared")

    run("whole", table(6))
    run("unlike", evaluator="f1")
    run("part", table(4))
    run("corrected", table(4, answer=lambda number: "Petra" if number else "Anton"))
    assert reasons("whole", "part", "unlike") == [
        "Not compared with table.jsonl (n:4): whole (6 items) and part (4) are not on the same items: 2 differ, such "
        "as '4', which only one has. Make both with the same --data, --split, --sample and --limit.",
        "Not compared, for lack of a score on exact_match: unlike. To add one, use narrkit score RUN evaluator=NAME.",
        "Not compared with table.jsonl (n:6): part (4 items) and whole (6) are not on the same items: 2 differ, such "
        "as '4', which only one has. Make both with the same --data, --split, --sample and --limit.",
    ]
    assert "1 differ, such as '0', in its references." in reasons("part", "corrected")[0]

    run("films/whole", table(4, "films.jsonl", story=lambda number: f"Film {number}."))
    assert reasons("whole", "films/whole") == []
    assert "in its passage" in reasons("part", "films/whole")[0]
    edit("part/results.json", lambda results: results["provenance"]["signatures"].update(dataset="summary"))
    for name in ("part", "films/whole"):
        edit(f"{name}/predictions.jsonl", lambda line: line.update(story_id=line["id"]))
    assert "same questions on other passages. `narrkit compare` can" in reasons("part", "films/whole")[0]
    Path("part/predictions.jsonl").unlink()
    assert "only if both have their predictions.jsonl" in reasons("whole", "part")[0]
