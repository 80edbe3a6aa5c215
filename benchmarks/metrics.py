"""Scores the published answers to LiteraryQA with `narrkit score`, and sets each metric beside its reference.

python benchmarks/metrics.py literaryqa [--out DIR]

The references read each file's own rows, so this also checks that every answer found its question. They need
torchmetrics, and NLTK's `wordnet` and `punkt_tab`. With --out, the runs are kept, for `narrkit compare`.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from nltk import word_tokenize
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU
from torchmetrics.functional.text import squad as official_squad

import narrkit

Rows = list[dict[str, Any]]

EVALUATORS = "evaluator=[rouge,squad-exact-match,f1,bleu,meteor]"


def rouge(kind: str, rows: Rows) -> float:
    scorer = RougeScorer([kind], use_stemmer=True)
    return 100 * fmean(scorer.score_multi(row["answers"], row["prediction"])[kind].fmeasure for row in rows)


def squad(metric: str, rows: Rows) -> float:
    """By SQuAD's official script, as torchmetrics carries it. That works in float32, so the mean is taken here."""
    scores = []
    for row in rows:
        answer = {"id": "1", "prediction_text": row["prediction"]}
        references = {"id": "1", "answers": {"text": row["answers"]}}
        scores.append(official_squad(answer, references)[metric].item())
    return fmean(scores)


def bleu(rows: Rows, order: int = 4, as_narrativeqa: bool = False) -> float:
    def prepared(text: str) -> str:
        return text.strip().removesuffix(".") if as_narrativeqa else text

    answers = [prepared(row["prediction"]) for row in rows]
    references = [map(prepared, row["answers"]) for row in rows]
    scorer = BLEU(lowercase=as_narrativeqa, max_ngram_order=order)
    return scorer.corpus_score(answers, list(zip_longest(*references))).score


def meteor(rows: Rows) -> float:
    return 100 * fmean(
        meteor_score(map(word_tokenize, row["answers"]), word_tokenize(row["prediction"])) for row in rows
    )


REFERENCES: dict[str, Callable[[Rows], float]] = {
    "rouge1": partial(rouge, "rouge1"),
    "rouge2": partial(rouge, "rouge2"),
    "rougeL": partial(rouge, "rougeL"),
    "exact_match": partial(squad, "exact_match"),
    "f1": partial(squad, "f1"),
    "bleu": bleu,
    "bleu1": partial(bleu, order=1, as_narrativeqa=True),
    "bleu4": partial(bleu, as_narrativeqa=True),
    "meteor": meteor,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    gaps = dict.fromkeys(REFERENCES, 0.0)
    print(f"| System | {' | '.join(REFERENCES)} |\n|---|{'---|' * len(REFERENCES)}")
    with TemporaryDirectory() as scratch:
        for file in sorted(args.data.glob("predictions/*.jsonl")):
            out = (args.out or Path(scratch)) / file.stem
            data = args.data / "test.jsonl"
            run = narrkit.score(None, "dataset=literaryqa", EVALUATORS, predictions=file, data=data, out=out)
            rows = [json.loads(line) for line in file.read_bytes().splitlines()]
            cells = []
            for metric, reference in REFERENCES.items():
                value = run.metrics[metric]["value"]
                gaps[metric] = max(gaps[metric], abs(value - reference(rows)))
                cells.append(f"{value:.2f}")
            print(f"| {file.stem} | {' | '.join(cells)} |", flush=True)
    print(f"| largest gap to the reference | {' | '.join(f'{gap:.1g}' for gap in gaps.values())} |")
    if max(gaps.values()) > 1e-5:
        raise SystemExit("A metric differs from its reference.")


if __name__ == "__main__":
    main()
