"""Writes tables for spreadsheets and papers, with every cell kept as text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MARKDOWN_MARKS = re.compile(r"[\\|`*_<>\[\]&~]")
_LATEX_MARKS = str.maketrans(
    {mark: rf"\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def as_csv(rows: Sequence[Mapping[str, object]], separator: str = ",") -> str:
    """The rows under every column that any has. Text that would be run as a formula gets a leading apostrophe."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)
    return stream.getvalue()


def as_markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    escaped = [[_MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(cell.split())) for cell in row] for row in (header, *rows)]
    escaped.insert(1, ["---"] * len(header))
    return "".join(f"| {' | '.join(row)} |\n" for row in escaped)


def as_latex(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A tabular that needs the booktabs package."""
    # The empty group keeps a row that opens with [ or * from being read as part of the line break before it.
    lines = [" & ".join(" ".join(cell.split()).translate(_LATEX_MARKS) for cell in row) for row in (header, *rows)]
    top, *body = (rf"{'{}' if line.startswith(('[', '*')) else ''}{line} \\" for line in lines)
    opening = rf"\begin{{tabular}}{{{'l' * len(header)}}}"
    return "\n".join([opening, r"\toprule", top, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def as_typed(cell: str) -> str:
    """A cell that `as_csv` wrote, without the apostrophe that it may have added."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
