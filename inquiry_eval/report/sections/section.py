"""What a section holds, and what sections share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import cycle

from matplotlib.figure import Figure

from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.data.setups import listed
from inquiry_eval.report.render.charts import Chart, Mark
from inquiry_eval.report.render.figures import pages_of
from inquiry_eval.report.render.looks import Look, guide_look
from inquiry_eval.report.render.tables import Line, Table
from inquiry_eval.report.render.text import lines, with_interval
from inquiry_eval.report.stats.statistics import Interval

ACCURACY_AXIS = "Accuracy (%), with 95% interval"
_DAGGER = "A dagger (†) marks a figure that leaves out episodes with no score."


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    table: Table
    figure: Callable[[], list[Figure]] | None = None
    """Makes the pages of its figure."""

    @property
    def caption(self) -> str:
        has_dagger = any("†" in cell for row in self.table.rows for cell in row[self.table.labels :])
        return f"{self.text} {_DAGGER}" if has_dagger else self.text


def figure_of(chart: Chart) -> Callable[[], list[Figure]] | None:
    return partial(pages_of, chart) if chart.marks else None


def with_accuracy(conditions: Iterable[Condition]) -> list[Condition]:
    return [one for one in conditions if len(one.scored) and not one.is_adaptive]


def panel(condition: Condition, with_examples: bool = True) -> str:
    """What the runs in one panel of a figure, or under one heading of a table, have in common."""
    name = condition.name
    return lines(name.model, listed(name.shared), name.examples if with_examples else "")


def heading(condition: Condition, with_examples: bool = True) -> str:
    return panel(condition, with_examples).replace("\n", " · ")


def guide_cell(condition: Condition) -> str:
    return lines(condition.name.guide, condition.name.qualifier)


def line(condition: Condition, cells: Mapping[str, str]) -> Line:
    """The usual row: a guide, under its model."""
    return Line(heading(condition), {"Guide": guide_cell(condition)}, cells)


def columns_of(condition: Condition) -> dict[str, object]:
    """How a row of a CSV file begins. `not_scored` is what the page's dagger stands for."""
    return condition.name.columns | {"not_scored": condition.unscored}


def dagger(condition: Condition) -> str:
    return "†" if condition.unscored else ""


def accuracy_cell(condition: Condition, estimate: Interval) -> str:
    return with_interval(estimate, dagger(condition))


def accuracy_columns(estimate: Interval) -> dict[str, float]:
    return {"accuracy": estimate.value, "low": estimate.low, "high": estimate.high}


def percent_mark(panel: str, place: str | int, series: str, numbers: Iterable[float]) -> Mark:
    return Mark(panel, place, series, *(100 * number for number in numbers))


def guide_series(conditions: Iterable[Condition]) -> dict[str, Look]:
    return {one.name.variant: guide_look(one.setup.guide) for one in in_order(conditions)}


def guide_rows(conditions: Iterable[Condition]) -> dict[str, str | None]:
    return {name: look.colour for name, look in guide_series(conditions).items()}


def plain_series(names: Iterable[str]) -> dict[str, Look]:
    """Series that differ in shape alone, because colour stands for the guide."""
    return {name: Look("#444444", shape) for name, shape in zip(names, cycle("os^DvPX*<>"))}


def example_series(conditions: Iterable[Condition]) -> dict[str, Look]:
    by_shots = {one.name.shots: one.name.examples for one in conditions}
    return plain_series(by_shots[shots] for shots in sorted(by_shots))
