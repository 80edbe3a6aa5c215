"""Writes a study's folder: what raters are given in public/, and apart from it the key in private/."""

import json
import random
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError, OutputExistsError
from narrkit.core.progress import log
from narrkit.core.storage import digest
from narrkit.documents.tables import read_list
from narrkit.runs.folder import Run, labels_of, open_runs
from narrkit.studies.design import Design
from narrkit.studies.handouts import Handouts
from narrkit.studies.key import KEY, Key
from narrkit.studies.kinds import study_kind

_NEW_STUDY = "For a new study, give --out another folder. Keep this one: its key is needed to score its sheets."


def create_study(
    kind: str,
    *runs: Run | str | Path,
    out: str | Path,
    raters: int | None = None,
    items: int | None = None,
    human: str | Path | None = None,
    seed: int | None = None,
) -> Path:
    """Create a blinded, counterbalanced study of kind "entropy", "pairwise" or "likert".

    At most `items` endings or questions are drawn, and each is shown to `raters` people. `human` is a file of stories
    that people wrote, for an entropy or pairwise study. Call it again to rebuild the pages after editing an entropy
    study's statements. `raters`, `items` and `seed` then default to the study's own. A new study's seed is 0.
    """
    study = study_kind(kind)
    folder = Path(out)
    opened = open_runs(runs)
    if human and study.rates != "generator":
        raise InputError("--human adds stories to an entropy or pairwise study only. Leave it out.")
    stored = _stored_settings(folder, kind)
    defaults = stored or {"raters": study.default_raters, "items": study.default_items, "seed": 0}
    seed = defaults["seed"] if seed is None else seed
    design = Design(
        runs=_by_system(opened, order=list(stored.get("runs", ()))),
        raters=defaults["raters"] if raters is None else raters,
        items=defaults["items"] if items is None else items,
        rng=random.Random(seed),
        private_folder=folder / "private",
        human_stories=read_list(Path(human), "story") if human else [],
    )
    if not opened or design.raters < 1 or design.items < 1:
        raise InputError("A study needs a run, and --raters and --items of at least 1.")
    settings = _settings(kind, design, seed)
    if stored:
        _require_same_study(folder, stored, settings)
        log.info("Rebuilding %s with its --raters %d --items %d --seed %d.", folder, design.raters, design.items, seed)
    study.check(design)

    with KEY.holding(folder):
        key = _open_key(folder, settings)
        handouts = Handouts(study, study.lay_out(design))
        handouts.require_no_work_in(folder / "public", key)
        edition_before = key.latest_edition
        key.add_edition(handouts.key_entries())
        key.write(folder)
        handouts.write(folder / "public", study_id=digest(json.dumps(settings, sort_keys=True)))
    if 0 < edition_before < key.latest_edition:
        log.warning("The pages have changed. Any that you handed out before will be scored in their old wording.")
    return folder


def _stored_settings(folder: Path, kind: str) -> dict[str, Any]:
    """The settings of the study that the folder holds, if it holds one."""
    if not KEY.is_in(folder):
        return {}
    settings = Key.read(folder).design
    if settings["kind"] != kind:
        raise OutputExistsError(f"{folder} is a study of kind {settings['kind']}, not {kind}. {_NEW_STUDY}")
    return settings


def _by_system(runs: list[Run], order: list[str]) -> dict[str, Run]:
    """The runs by name. The layout depends on their order, so a study keeps the one that it was made with."""
    named = dict(zip(labels_of(runs), runs, strict=True))
    return {system: named[system] for system in order if system in named} | named


def _settings(kind: str, design: Design, seed: int) -> dict[str, Any]:
    """The settings that identify a study. Texts are replaced by their hashes."""
    return {
        "kind": kind,
        "runs": {system: digest(json.dumps(run.predictions())) for system, run in design.runs.items()},
        "raters": design.raters,
        "items": design.items,
        "human": digest(json.dumps(design.human_stories)) if design.human_stories else None,
        "seed": seed,
    }


def _open_key(folder: Path, settings: dict[str, Any]) -> Key:
    """The folder's key, which must be this study's. A new folder gets one at once, to mark it as a study's."""
    if not KEY.is_in(folder):
        Key(settings).write(folder)
    key = Key.read(folder)
    _require_same_study(folder, key.design, settings)  # another process may have made it meanwhile
    return key


def _require_same_study(folder: Path, stored: dict[str, Any], given: dict[str, Any]) -> None:
    if stored == given:
        return
    needed = [f"--{flag} {stored[flag]}" for flag in ("raters", "items", "seed") if stored[flag] != given[flag]]
    if stored["human"] != given["human"]:
        needed.append("--human and the file of stories that it had then" if stored["human"] else "no --human")
    if stored["runs"].keys() != given["runs"].keys():
        needed.append(f"the runs {', '.join(stored['runs'])}")
    else:
        changed = [system for system, content in stored["runs"].items() if given["runs"][system] != content]
        needed += [f"the run {system} as it was then" for system in changed]
    raise OutputExistsError(
        f"{folder} holds a study that was made differently. To rebuild it, give {'; '.join(needed)}. {_NEW_STUDY}"
    )
