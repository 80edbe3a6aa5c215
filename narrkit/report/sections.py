"""A section of the report: the systems that were run on one benchmark."""

from collections.abc import Callable, Iterable

from narrkit.report.axes import score_axis
from narrkit.report.explorer import explorer_data
from narrkit.report.slice_charts import slice_charts
from narrkit.report.slices import slices_in
from narrkit.report.verdicts import verdict_on
from narrkit.runs.benchmarks import Benchmark
from narrkit.runs.folder import Run
from narrkit.runs.systems import System


class Section:
    """The main metric comes first in `metrics` and `verdicts`, and `systems` are ranked by it."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark
        self.title = benchmark.title
        self.metrics = benchmark.metrics
        self.verdicts = [verdict_on(metric, benchmark) for metric in self.metrics]
        ranked = benchmark.ranking(self.metrics[0]) if self.metrics else []
        self.systems = ranked + [system for system in benchmark.systems if system not in ranked]
        scores = benchmark.scores(self.metrics[0]) if self.metrics else {}
        self.main_scores = {system: scores[system] for system in self.systems if system in scores}
        self.main_axis = score_axis(scores.values())
        slices = slices_in(self.systems)
        self.slices = slice_charts(slices, self.metrics) if self.metrics else []
        self.explorer = explorer_data([system for system in self.systems if all(system.lines)], self.metrics, slices)

    @property
    def notes(self) -> dict[str, list[str]]:
        """What a reader of the scores should know, each with the names of the systems that it applies to."""
        return self._by_message(lambda run: run.results["notes"])

    @property
    def warnings(self) -> dict[str, list[str]]:
        """The same for the warnings that its runs gave. Earlier releases saved none."""
        return self._by_message(lambda run: run.results.get("warnings", []))

    def _by_message(self, messages_of: Callable[[Run], Iterable[str]]) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for system in self.systems:
            for message in dict.fromkeys(message for run in system.runs for message in messages_of(run)):
                names.setdefault(message, []).append(system.name)
        return names

    @property
    def unscored(self) -> list[System]:
        """The systems that are left out of the ranking, since they lack the main metric."""
        return [system for system in self.systems if system not in self.main_scores]

    @staticmethod
    def scored(system: System, metric: str | None = None) -> int:
        """How many items have a score on the metric, or on the one that most have."""
        results = system.run.results
        counts = {name: saved.get("n", results["n"]) for name, saved in results["metrics"].items()}
        return counts[metric] if metric else max(counts.values(), default=0)
