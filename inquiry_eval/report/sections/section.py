"""What a section holds, and what sections share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from inquiry_eval.report.charts import Chart, Mark
from inquiry_eval.report.results import Condition
from inquiry_eval.report.statistics import Estimate
from inquiry_eval.report.tables import Table
from inquiry_eval.report.text import with_interval

ACCURACY_AXIS = "Accuracy (%), with 95% interval"
_DAGGER = "A dagger (†) marks a figure that leaves out episodes with no score."


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    table: Table
    chart: Chart | None = None

    @property
    def caption(self) -> str:
        has_dagger = any("†" in cell for row in self.table.rows for cell in row[self.table.labels :])
        return f"{self.text} {_DAGGER}" if has_dagger else self.text


def scored(conditions: Iterable[Condition]) -> list[Condition]:
    return [one for one in conditions if len(one.scored)]


def labels(condition: Condition) -> dict[str, Any]:
    name = condition.name
    return {"Model": name.model, "Setup": name.setup, "Examples": name.shots, "Method": name.guide}


def examples(shots: int) -> str:
    return f"{shots} example{'s' * (shots != 1)}"


def panel(condition: Condition, with_shots: bool = True) -> str:
    name = condition.name
    return "\n".join(filter(None, [name.model, name.setup, examples(name.shots) * with_shots]))


def accuracy_cell(condition: Condition, estimate: Estimate) -> str:
    return with_interval(estimate, "†" * bool(condition.unscored))


def accuracy_columns(estimate: Estimate) -> dict[str, float]:
    return {"accuracy": estimate.value, "low": estimate.low, "high": estimate.high}


def percent_mark(panel: str, place: str | int, series: str, numbers: Iterable[float]) -> Mark:
    return Mark(panel, place, series, *(100 * number for number in numbers))
