"""Plots a sweep's scores against its seconds a question, with a panel for each benchmark.

python benchmarks/size_sweep.py benchmarks/size-sweep docs/size-sweep.png
"""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

import narrkit

_FAMILIES = {"flan-t5": "tab:blue", "t5": "tab:orange", "smollm": "tab:green"}
_OTHERS = {"tfidf": "X", "extractive": "s", "parrot": "^", "ensemble": "D"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sweep", type=Path)
    parser.add_argument("plot", type=Path)
    args = parser.parse_args()
    records = narrkit.table(args.sweep).records()
    columns = [key.removesuffix("_seconds") for key in records[0] if key.endswith("_seconds")]

    figure = Figure(figsize=(3.6 * len(columns), 4), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(columns), sharex=True), columns, strict=True):
        scored = [record for record in records if record[column] is not None]
        for name in [*_FAMILIES, *_OTHERS]:
            own = [record for record in scored if record["system"].startswith(name)]
            scores = [record[column] for record in own]
            below = [record[column] - record[f"{column}_low"] for record in own]
            above = [record[f"{column}_high"] - record[column] for record in own]
            seconds = [record[f"{column}_seconds"] for record in own]
            style = {"color": _FAMILIES.get(name, "dimgrey"), "marker": _OTHERS.get(name, "o")}
            axes.errorbar(seconds, scores, [below, above], label=name, elinewidth=0.8, **style)
            for record, point in zip(own, zip(seconds, scores, strict=True), strict=True):
                if name in _FAMILIES:
                    size = record["system"].rpartition("-")[2]
                    offset = (-22, 5) if name == "flan-t5" else (3, -10)  # the two T5 curves nearly coincide
                    axes.annotate(size, point, xytext=offset, textcoords="offset points", size=7, color=style["color"])
        axes.set(title=column, xscale="log", xlabel="Seconds a question, on one core")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False)
    figure.savefig(args.plot, dpi=100)


if __name__ == "__main__":
    main()
