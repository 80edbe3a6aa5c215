"""Sets EDGAR's inferences beside those that crowd workers accepted for Para-COMET (Gabriel et al., 2021).

python benchmarks/inferences.py gold_set.jsonl [inferrer settings]

A sentence scores the best ROUGE-L between its first four inferences and its accepted ones. The baseline gives the
four commonest accepted phrases of the other stories, and the control takes the inferences of another story.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import narrkit
from narrkit.runs.statistics import estimate
from narrkit_edgar import Inferrer

RELATIONS = {"PersonX wanted:": "xIntent", "PersonX needed:": "xNeed"}
COUNT = 4


def main() -> None:
    accepted: dict[tuple[str, int, str], list[str]] = defaultdict(list)
    for row in map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()):
        if relation := RELATIONS.get(row["prefix"]):
            accepted[row["story"], int(row["sentID"]), relation].append(row["rel"].strip().removeprefix("to "))
    inferrer, rouge = narrkit.load(Inferrer, "prompted", *sys.argv[2:]), narrkit.load(narrkit.Evaluator, "rouge")
    inferred, commonest = [], []
    for story, place, relation in accepted:
        window = [span.text for span in narrkit.sentences(story)][place:]
        inferred.append([one.phrase for one in inferrer.infer(window, COUNT, seed=0) if one.relation == relation])
        others = Counter(one for key, own in accepted.items() if key[0] != story and key[2] == relation for one in own)
        commonest.append([phrase for phrase, _ in others.most_common(COUNT)])
    half = len(inferred) // 2
    systems = {"prompted": inferred, "commonest": commonest, "another story's": inferred[half:] + inferred[:half]}
    for name, guesses in systems.items():
        scored = (
            rouge.score([narrkit.Prediction(phrase, tuple(gold)) for phrase in phrases or [""]])
            for phrases, gold in zip(guesses, accepted.values(), strict=True)
        )
        found = estimate([max(one["rougeL"] for one in own) for own in scored], [key[0] for key in accepted], seed=0)
        print(f"{name}: {found.value:.1f} ({found.low:.1f} to {found.high:.1f}) on {len(accepted)} sentences")


if __name__ == "__main__":
    main()
