"""Measures the share of `prepare`'s time that is spent in spaCy, and its peak memory on ten times the pairs.

python benchmarks/prepare.py PAIRS.jsonl [--pairs N]
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import narrkit


def measure(data: Path, pairs: int) -> str:
    language, inside = narrkit.load_pipeline("en_core_web_sm"), 0.0
    pipe = language.pipe

    def timed_pipe(*args: Any, **kwargs: Any) -> Iterator[Any]:
        nonlocal inside
        start = time.process_time()
        docs = list(pipe(*args, **kwargs))
        inside += time.process_time() - start
        return iter(docs)

    language.pipe = timed_pipe
    narrkit.rouge_tokens("Imports are start-up, not work."), narrkit.content_words("")
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        narrkit.prepare(data, objective="parrot", limit=pairs, workers=1, out=out)
        total = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"| {pairs} | {total:.1f} | {inside / total:.0%} | {peak:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=140)
    args = parser.parse_args()
    print("| Pairs | CPU seconds | In spaCy | Peak MB |\n|---|---|---|---|")
    for pairs in (args.pairs, 10 * args.pairs):
        with ProcessPoolExecutor(1) as fresh:
            print(fresh.submit(measure, args.data, pairs).result())


if __name__ == "__main__":
    main()
