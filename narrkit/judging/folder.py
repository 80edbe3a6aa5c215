"""Asks a model judge about every pair, and keeps its replies in a folder from which a stopped job is resumed."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

from narrkit.config.job import Job
from narrkit.config.migration import migrate_config
from narrkit.core.progress import log, progress
from narrkit.core.storage import Manifest, as_lines, digest, output_exists, replace_file
from narrkit.judging.pairs import Contest, OrderedPair, pairs_to_judge
from narrkit.judging.preferences import Preferences, count_preferences
from narrkit.judging.rubric import Rubric
from narrkit.models import usage
from narrkit.runs.folder import Line, append_lines, read_lines
from narrkit.runs.provenance import exact_name, provenance_of
from narrkit.runs.specification import without_speed_settings
from narrkit.runs.token_estimate import uses_server

JUDGEMENT = Manifest("judgement.json", version=1, command="judge")
REPLIES = "replies.jsonl"


def judge_into(folder: Path, job: Job, contests: Sequence[Contest], rubric: Rubric) -> Preferences:
    pairs = pairs_to_judge(contests)
    manifest = _manifest(job, pairs, rubric)
    with JUDGEMENT.holding(folder):
        # Prompts that failed are asked again. If all did, the folder has nothing to lose.
        kept = [line for line in read_lines(folder / REPLIES) if "error" not in line]
        if kept:
            before, now = _identity(JUDGEMENT.read(folder), job), _identity(manifest, job)
            if before != now:
                raise output_exists(folder, before, now)
        JUDGEMENT.write(folder, {"status": "running", **manifest})
        replace_file(folder / REPLIES, as_lines(kept))
        log.info("Saving each reply in %s. To resume, give that folder as --out.", folder)
        _ask_the_rest(folder, job, pairs, rubric, kept)

        lines = read_lines(folder / REPLIES)
        _warn_of_missing_verdicts(lines, folder)
        verdicts = {(line["id"], line["question"]): line["verdict"] for line in lines}
        preferences = count_preferences(contests, rubric, verdicts)
        JUDGEMENT.write(folder, {"status": "complete", **manifest, "results": list(map(asdict, preferences))})
    if uses_server(job):
        log.info(usage.SUMMARY.format(**usage.meter().counts))
    preferences.path = folder
    return preferences


def _manifest(job: Job, pairs: Sequence[OrderedPair], rubric: Rubric) -> dict[str, Any]:
    provenance = provenance_of(job, [])
    prompts = [rubric.prompt(pair, question).request for pair, question in product(pairs, rubric.questions)]
    design = {
        "models": list(map(exact_name, provenance["models"])),
        "questions": list(rubric.questions.values()),
        "rubric_hash": digest(rubric.directions),
        "stories_hash": digest(json.dumps(pairs)),
        "prompts_hash": digest(json.dumps(prompts)),
    }
    known = {key: provenance[key] for key in ("versions", "models", "hardware")}
    return {"config": job.config(), "rubric": rubric.directions, "design": design, "provenance": known}


def _identity(manifest: dict[str, Any], job: Job) -> dict[str, Any]:
    """All that the replies depend on."""
    config = migrate_config(manifest["config"], resolved=True)
    return without_speed_settings(config, job.components) | manifest["design"]


def _ask_the_rest(folder: Path, job: Job, pairs: Sequence[OrderedPair], rubric: Rubric, kept: Sequence[Line]) -> None:
    judge = job.components["judge"]
    answered = {(line["id"], line["question"]) for line in kept}
    pending = [(pair, name) for pair, name in product(pairs, rubric.questions) if (pair.id, name) not in answered]
    if pending and uses_server(job):
        tokens = sum(usage.usual_tokens(rubric.prompt(*asked).request) for asked in pending)
        log.info(usage.ANNOUNCEMENT, f"about {tokens:,}")
    with progress("Judging", len(kept) + len(pending), len(kept)) as advance:
        for start in range(0, len(pending), judge.batch_size):
            batch = pending[start : start + judge.batch_size]
            records = judge.ask([rubric.prompt(*asked) for asked in batch], job.seed)
            lines = []
            for (pair, question), record in zip(batch, records, strict=True):
                lines.append({"id": pair.id, "question": question, **record, **pair._asdict()})
            append_lines(folder / REPLIES, lines)
            advance(len(batch))


def _warn_of_missing_verdicts(lines: Sequence[Line], folder: Path) -> None:
    failed = [line for line in lines if "error" in line]
    cut_off = [line for line in lines if line.get("finished") is False]
    unclear = [line for line in lines if line.get("finished") and line["verdict"] is None]
    if failed:
        advice = f"To retry them, run the same command with --out {folder}"
        log.warning("%d of %d prompts failed. %s. %s.", len(failed), len(lines), failed[0]["error"], advice)
    if cut_off:
        log.warning("%d of %d replies were cut off. Raise judge.max_tokens.", len(cut_off), len(lines))
    if unclear:
        example = unclear[0]["reply"]
        log.warning('%d of %d replies prefer neither story, such as "%.80s".', len(unclear), len(lines), example)
