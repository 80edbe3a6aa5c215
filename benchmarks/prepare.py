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
    """A row of the table."""
    nlp = narrkit.load_pipeline("en_core_web_sm")
    pipe = nlp.pipe
    in_spacy = 0.0

    def timed_pipe(*args: Any, **kwargs: Any) -> Iterator[Any]:
        nonlocal in_spacy
        start = time.process_time()
        docs = list(pipe(*args, **kwargs))
        in_spacy += time.process_time() - start
        return iter(docs)

    nlp.pipe = timed_pipe
    # These import their libraries now, which is start-up and not work.
    narrkit.rouge_tokens("word")
    narrkit.content_words("word")
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        narrkit.prepare(data, objective="parrot", limit=pairs, workers=1, out=out)
        total = time.process_time() - start
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"| {pairs} | {total:.1f} | {in_spacy / total:.0%} | {peak_mb:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=140)
    args = parser.parse_args()
    print("| Pairs | CPU seconds | In spaCy | Peak MB |\n|---|---|---|---|")
    for pairs in (args.pairs, 10 * args.pairs):
        with ProcessPoolExecutor(1) as fresh_process:
            print(fresh_process.submit(measure, args.data, pairs).result())


if __name__ == "__main__":
    main()
