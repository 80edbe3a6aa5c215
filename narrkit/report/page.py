"""Writes the report: one page, with the table of all systems and then a section for each benchmark."""

from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.export.output_file import OutputFile
from narrkit.report.curves import figures_of
from narrkit.report.html import render
from narrkit.report.sections import Section
from narrkit.report.separations import separations_among
from narrkit.runs.benchmarks import benchmarks_of
from narrkit.runs.folder import Run
from narrkit.runs.outcomes import NOT_RUN, outcomes_in
from narrkit.runs.table import ScoreTable

_TEMPLATE = Path(__file__).with_name("assets") / "report.html"
_OWN_MARK = b'<meta name="generator" content="narrkit report">'


def write_report(*runs: Run | str | Path, out: str | Path) -> Path:
    """Write one HTML file that compares runs, or the runs of a sweep. It overwrites nothing but an earlier report."""
    file = OutputFile(Path(out), _OWN_MARK)
    outcomes = outcomes_in(runs)
    benchmarks = benchmarks_of(outcomes)
    sections = [Section(benchmark) for benchmark in benchmarks if benchmark.systems]
    if not sections:
        raise InputError("A report needs a complete run. Run its command again; a training needs --eval-data.")
    page = render(
        _TEMPLATE,
        table=ScoreTable(benchmarks),
        sections=sections,
        separations=separations_among([section.benchmark for section in sections]),
        figures=figures_of(sections),
        failed_jobs=[outcome for outcome in outcomes if outcome.error and outcome.status != NOT_RUN],
    )
    file.save(page.encode(errors="replace"))  # a text from JSON may hold half of a surrogate pair
    return file.path
