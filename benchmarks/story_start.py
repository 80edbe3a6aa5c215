"""Times one default story as a whole process, beside another version of narrkit. Both have their models converted.

    python benchmarks/story_start.py OTHER_NARRKIT

OTHER_NARRKIT is the `narrkit` command of the other version. They take turns, and each ratio is for one ending.
The saved KV cache of few-shot examples is deleted before each `first story`.
"""

import argparse
import os
import shutil
import time
from statistics import median

from narrkit.models.devices import cache_folder
from processes import command, measured

ENDINGS = [
    "Tomas apologised to his sister and handed back the violin.",
    "Zoë burned the letters.",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other")
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    programs = {"the other version": [args.other], "the first story": command(), "a later story": command()}
    rows: dict[str, list[tuple[float, float, float]]] = {name: [] for name in programs}
    for ending in ENDINGS:
        shutil.rmtree(cache_folder() / "prefixes", ignore_errors=True)
        for name, program in programs.items():
            start = time.perf_counter()
            cost = measured([*program, "generate", "--ending", ending])
            rows[name].append((time.perf_counter() - start, cost.cpu_seconds, cost.peak_bytes / 1e9))

    print("| Process | Seconds | Ratio | CPU seconds | Ratio | Peak memory, GB |")
    for name, costs in rows.items():
        cells = []
        for column in (0, 1):
            ratios = [own[column] / other[column] for own, other in zip(costs, rows["the other version"], strict=True)]
            cells.append(f"{median(own[column] for own in costs):.0f}")
            cells.append(f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")
        print(f"| {name} | {' | '.join(cells)} | {max(peak for *_, peak in costs):.1f} |")


if __name__ == "__main__":
    main()
