"""Scores readers on both benchmarks, and prints the table of docs/benchmarks.md.

    python benchmarks/readers.py FAIRYTALEQA NARRATIVEQA [SYSTEM ...]

Runs are kept under runs/readers, so the same command goes on from where it stopped.
"""

import argparse
from pathlib import Path

import narrkit

SYSTEMS = {
    "tfidf": "reader=tfidf",
    "extractive": "reader=extractive",
    "flan-t5-base": "reader=prompt model=flan-t5-base",
    "parrot": "reader=parrot precision=int8",
    "parrot-untrained": "reader=parrot-untrained precision=int8",
}

BENCHMARKS: dict[str, tuple[str, str, int | None]] = {
    "fairytaleqa-val": ("fairytaleqa", "val", 400),
    "fairytaleqa-test": ("fairytaleqa", "test", None),
    "narrativeqa": ("narrativeqa", "test", 300),
}


def rouge_l(args: argparse.Namespace, benchmark: str, overrides: list[str], out: Path) -> str:
    """The system's ROUGE-L with its interval, as a table's cell."""
    dataset, split, sample = BENCHMARKS[benchmark]
    run = narrkit.evaluate(getattr(args, dataset), *overrides, dataset=dataset, split=split, sample=sample, out=out)
    return "{value:.1f} ({low:.1f} to {high:.1f})".format(**run.metrics["rougeL"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fairytaleqa", type=Path, help="a clone of uci-soe/FairytaleQAData")
    parser.add_argument("narrativeqa", type=Path, help="a clone of google-deepmind/narrativeqa")
    parser.add_argument("systems", nargs="*", default=list(SYSTEMS), help=", ".join(SYSTEMS))
    args = parser.parse_args()
    print(f"| Overrides | {' | '.join(BENCHMARKS)} |\n|---|{'---|' * len(BENCHMARKS)}")
    for name in args.systems:
        cells = [rouge_l(args, key, SYSTEMS[name].split(), Path("runs/readers", key, name)) for key in BENCHMARKS]
        print(f"| `{SYSTEMS[name]}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
