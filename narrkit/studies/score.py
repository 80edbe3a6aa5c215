"""Scores a study's responses, with its key or from a plain table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.tables import Row
from narrkit.report import plots
from narrkit.studies.create import KEY
from narrkit.studies.kinds import study_kind
from narrkit.studies.responses import choice, read_rows, require_once, require_one_spelling


def score_study(
    kind: str,
    *responses: str | Path,
    study: str | Path | None = None,
    keep_all: bool = False,
    plot: str | Path | None = None,
) -> Any:
    """What `narrkit study score --json` prints. Each rater who is excluded is named in a warning, with the reason."""
    module, paths = study_kind(kind), [Path(path) for path in responses]
    if plot and kind != "entropy":
        raise InputError("--plot draws an entropy study only. Leave it out.")
    failed: dict[str, str] = {}
    if study is None:
        rows = list(read_rows(paths, module.COLUMNS))
    else:
        rows, failed = _decode(module, list(read_rows(paths, ["rater", "item", "answer"])), _key(Path(study), kind))
    if not rows:
        raise InputError("There are no responses to score. Give the raters' files, or their folder.")
    require_one_spelling(rows, "rater")
    suspect = module.vet(rows) | failed
    excluded = {} if keep_all else suspect
    for rater, reason in excluded.items():
        log.warning("Rater %s is excluded: %s.", rater, reason)
    kept = [row for row in rows if row.get("rater") not in excluded]
    if not kept:
        raise InputError("Every rater is excluded. Add --keep-all to score them anyway.")
    scores = module.score(kept)
    for record in scores if isinstance(scores, list) else [scores]:
        record["excluded"] = [{"rater": rater, "reason": reason} for rater, reason in excluded.items()]
    if plot:
        values = {record["system"]: list(record["by_story"].values()) for record in scores}
        Path(plot).write_bytes(plots.boxes(values, "Entropy Index (lower is better)", Path(plot).suffix[1:].lower()))
    return scores


def _key(folder: Path, kind: str) -> dict[str, Any]:
    key = KEY.read(folder)
    if key["design"]["kind"] != kind:
        raise InputError(f"{folder} is a study of kind {key['design']['kind']}, not {kind}. Name that kind.")
    return key["items"]


def _decode(module: Any, rows: Sequence[Row], key: Mapping[str, Any]) -> tuple[list[Row], dict[str, str]]:
    """The responses in the kind's own columns, in the order they were asked; and why some raters failed the check."""
    answered = [row for row in rows if row.get("rater") or row.get("answer")]
    if blank := len(rows) - len(answered):
        log.warning("%d items have no rater and no answer, so they are not scored.", blank)
    for row in answered:
        if row.require("item") not in key:
            raise InputError(f"{row.where} has the item '{row.get('item')}', which this study lacks. Check --study.")
    require_once(answered, lambda row: (key[row.get("item")]["sheet"], key[row.get("item")]["place"]))
    checks = {(entry["sheet"], entry["place"]) for entry in key.values() if entry["expected"]}
    decoded, owed, passed = [], defaultdict(set), defaultdict(set)
    for row in sorted(answered, key=lambda row: (key[row.get("item")]["sheet"], key[row.get("item")]["place"])):
        entry, rater, answer = key[row.get("item")], row.get("rater"), choice(row, "answer", module.ANSWERS)
        owed[rater].add(entry["sheet"])
        if entry["expected"] is None:
            decoded.append(Row(row.where, {"rater": rater, **module.decode(entry["facts"], answer)}))
        elif answer == module.ANSWERS[entry["expected"].casefold()]:
            passed[rater].add((entry["sheet"], entry["place"]))
    missed = {
        rater: {check for check in checks if check[0] in sheets} - passed[rater] for rater, sheets in owed.items()
    }
    return decoded, {
        rater: f"missed {len(own)} of the {module.CHECK}'s answers" for rater, own in missed.items() if own
    }
