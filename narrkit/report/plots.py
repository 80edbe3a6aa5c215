"""Plots, drawn with matplotlib."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from narrkit.core.errors import InputError

Point = Mapping[str, Any]
"""A `value` with the `low` and `high` of its interval."""

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#999999"]
_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "narrkit",
    "text.parse_math": False,  # or a $ in a label would be read as a formula
}
_LONGEST_LABEL = 22


def by_slice(records: Sequence[Point], systems: Sequence[str]) -> bytes:
    """Bars with intervals for one slice's records: a cluster for each group, and a bar for each system."""
    groups = list(dict.fromkeys((one["group"], one["n"]) for one in records))
    width = 0.8 / len(systems)
    with _drawing("svg", max(5.6, 0.8 * len(groups))) as (axes, image):
        bars = []
        for place, system in enumerate(systems):
            own = [one for one in records if one["run"] == system]
            places = [groups.index((one["group"], one["n"])) - 0.4 + width * (place + 0.5) for one in own]
            heights = [one["value"] for one in own]
            bars.append(
                axes.bar(places, heights, width, yerr=_errors(own), color=_colour(place), error_kw={"linewidth": 0.8})
            )
        axes.set_xticks(range(len(groups)), [f"{_short(group)}\nn = {n}" for group, n in groups])
        axes.set_ylabel(records[0]["metric"])
        axes.figure.legend(bars, systems, loc="outside upper center", ncols=min(len(systems), 4))
    return image.getvalue()


def by_size(points: Mapping[str, Point], systems: Sequence[str], metric: str) -> bytes:
    """Each system's score against its `parameters`. A line joins those of one `family`."""
    families = {point["family"]: systems.index(system) for system, point in reversed(list(points.items()))}
    with _drawing("svg") as (axes, image):
        for family, place in families.items():
            own = sorted((one for one in points.values() if one["family"] == family), key=lambda one: one["parameters"])
            sizes, values = [one["parameters"] / 1e6 for one in own], [one["value"] for one in own]
            axes.errorbar(sizes, values, _errors(own), marker="o", color=_colour(place), elinewidth=0.8)
        for system, point in points.items():
            axes.annotate(
                system, (point["parameters"] / 1e6, point["value"]), xytext=(6, 4), textcoords="offset points"
            )
        axes.set(xscale="log", xlabel="parameters, in millions", ylabel=metric)
        ticks = sorted({point["parameters"] / 1e6 for point in points.values()})
        axes.set_xticks(ticks, [f"{tick:.0f}" if tick >= 10 else f"{tick:.2g}" for tick in ticks])
        axes.minorticks_off()
        axes.margins(x=0.25)
    return image.getvalue()


def boxes(values: Mapping[str, Sequence[float]], label: str, file_format: str) -> bytes:
    """A box of each system's values, with the values themselves drawn over it."""
    if file_format not in ("svg", "pdf", "png"):
        raise InputError(f"A plot cannot be saved as .{file_format}. Name a .svg, .pdf or .png file.")
    with _drawing(file_format) as (axes, image):
        axes.boxplot(list(values.values()), tick_labels=list(values), showfliers=False, medianprops={"color": "black"})
        for place, own in enumerate(values.values()):
            axes.plot([place + 1] * len(own), own, "o", color=_colour(place), alpha=0.5)
        axes.set_ylabel(label)
    return image.getvalue()


@contextmanager
def _drawing(file_format: str, width: float = 5.6) -> Iterator[tuple[Any, io.BytesIO]]:
    from matplotlib import style
    from matplotlib.figure import Figure

    # A browser has the letters that matplotlib's own font warns of lacking.
    with style.context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure, image = Figure((width, 3.1), dpi=200, layout="constrained"), io.BytesIO()
        yield figure.subplots(), image
        figure.savefig(image, format=file_format, metadata={"Date": None} if file_format == "svg" else None)


def _errors(points: Sequence[Point]) -> list[list[float]]:
    return [[0.0 if one[edge] is None else abs(one[edge] - one["value"]) for one in points] for edge in ("low", "high")]


def _colour(place: int) -> str:
    return _COLOURS[place % len(_COLOURS)]


def _short(label: str) -> str:
    return (label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…").replace(" ", "\n", 1)
