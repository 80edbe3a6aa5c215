"""The judged stories in benchmarks/stories. Their endings, and people's lead-ups, come from your copy of ROCStories.

SPLIT/SYSTEM.jsonl            each ending's id and its lead-ups, the chosen one first
SPLIT/sound-N.csv             one judge's verdict on each story
SPLIT/A_B/FORM-N.csv          one judge's verdicts on pairs, by the rubric or by the paper's questions
"""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import narrkit
from narrkit.core.storage import as_lines, digest
from narrkit.judging.preferences import Preference

FILES = Path(__file__).with_name("stories")
RUBRIC = FILES / "rubric.md"
FORMS = {"rubric": RUBRIC, "questions": None}


def story_id(lead_up: str, ending: str) -> str:
    return digest(lead_up + ending)


@dataclass
class JudgedStories:
    data: Path
    split: str

    @property
    def folder(self) -> Path:
        return FILES / self.split

    @property
    def systems(self) -> list[str]:
        written = [file.stem for file in sorted(self.folder.glob("*.jsonl"))]
        return [*written, "people"] if self.split == "test" else written

    @cached_property
    def endings(self) -> dict[str, narrkit.Ending]:
        """Those that EDGAR wrote for, by id."""
        loaded = {one.id: one for one in narrkit.load(narrkit.Dataset, "rocstories").load(self.data, self.split)}
        return {key: loaded[key] for key in self.lead_ups("edgar")}

    def lead_ups(self, system: str) -> dict[str, list[str]]:
        if system == "people":
            return {key: list(ending.references) for key, ending in self.endings.items()}
        lines = map(json.loads, (self.folder / f"{system}.jsonl").read_text(encoding="utf-8").splitlines())
        return {line["id"]: line["lead_ups"] for line in lines}

    def save(self, system: str, run: narrkit.Run) -> None:
        lines = []
        for prediction, story in zip(run.predictions(), run.stories(), strict=True):
            lines.append({"id": prediction["id"], "lead_ups": [one.lead_up for one in (story, *story.runners_up)]})
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{system}.jsonl").write_text(as_lines(lines), encoding="utf-8")

    def soundness(self, system: str) -> list[list[float]]:
        """For each ending and each of its lead-ups, the share of the judges who found it sound."""
        shares = []
        for key, lead_ups in self.lead_ups(system).items():
            shares.append([fmean(self._verdicts[story_id(one, self.endings[key].text)]) for one in lead_ups])
        return shares

    @cached_property
    def _verdicts(self) -> dict[str, list[bool]]:
        verdicts = defaultdict(list)
        for file in sorted(self.folder.glob("sound-*.csv")):
            for row in narrkit.read_table(file, ["id", "sound"]):
                verdicts[row.require("id")].append({"yes": True, "no": False}[row.require("sound")])
        return dict(verdicts)

    def run(self, system: str, scratch: str) -> narrkit.Run:
        lead_ups = self.lead_ups(system)
        stories = [{"ending": ending.text, "prediction": lead_ups[key][0]} for key, ending in self.endings.items()]
        return narrkit.score(predictions=stories, evaluator="length", out=Path(scratch, system))

    def judge(self, pair: str, *overrides: str, **options: Any) -> list[Preference]:
        """`pair` names two systems, as in edgar_prompt."""
        with TemporaryDirectory() as scratch:
            runs = [self.run(system, scratch) for system in pair.split("_")]
            return list(narrkit.judge(*runs, *overrides, **options))

    def preferences(self, pair: str, form: str) -> list[Preference]:
        """By the committed verdicts, if there are any."""
        sheets = sorted((self.folder / pair).glob(f"{form}-*.csv"))
        return self.judge(pair, rubric=FORMS[form], verdicts=sheets) if sheets else []
