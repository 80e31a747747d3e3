"""The `Section`, and the helpers with which sections name their rows, panels and series."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from math import nan

from inquiry_eval.analysis.horizon import Estimate
from inquiry_eval.report.data.identity import listed
from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.render.charts import Chart, Mark
from inquiry_eval.report.render.looks import Look, guide_look
from inquiry_eval.report.render.tables import Line, Table
from inquiry_eval.report.stats.baselines import is_floor
from inquiry_eval.report.stats.caveats import caveats
from inquiry_eval.report.stats.comparison import Contrast
from inquiry_eval.report.stats.statistics import ALPHA, Interval
from inquiry_eval.report.text import estimate_in_words, lines, p_value, with_interval

HOW_TESTED = (
    "Holm p is p after a correction for all the report's comparisons with baselines, and * marks one below "
    f"{ALPHA} (the CSV file's significant is then 1). Intervals are not corrected. "
    "A caution names something else that could explain a difference."
)
LEVEL_AXIS = "Horizon, with its 95% interval or bound"
ACCURACY_AXIS = "Accuracy (%), with 95% interval"
_MARKS = {
    "†": "A dagger (†) marks a figure that leaves out episodes with no score.",
    "‡": "A double dagger (‡) marks one in which episodes failed at a limit, and not in inquiry.",
}


@dataclass(frozen=True)
class Section:
    """One part of the report: a titled table, with a text and perhaps a figure."""

    title: str
    text: str
    table: Table
    charts: Sequence[Chart] = ()
    """Together they make its figure."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """A sentence to set under a panel, by the panel's title."""
    of_table: str = ""
    """What only the table's reader needs to know."""
    cautions: Sequence[str] = ()
    """Warnings to set under the whole figure."""

    @property
    def has_figure(self) -> bool:
        return any(chart.marks for chart in self.charts)

    @property
    def caption(self) -> str:
        """The text, and the meaning of each mark in the table."""
        cells = "".join(cell for row in self.table.rows for cell in row[self.table.labels :])
        return " ".join([self.text, *(meaning for mark, meaning in _MARKS.items() if mark in cells)])


def with_accuracy(conditions: Iterable[Condition]) -> list[Condition]:
    """The runs whose accuracy means something: those with scores that are not adaptive."""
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
    """The first columns of a CSV row. `not_scored` and `limited` count what the page's daggers mark."""
    return condition.name.columns | {"not_scored": condition.unscored, "limited": condition.limits.total()}


def dagger(condition: Condition) -> str:
    return ("†" if condition.unscored else "") + ("‡" if condition.limits else "")


def contrast_row(
    contrast: Contrast, figures: Mapping[str, object], cells: Mapping[str, str]
) -> tuple[dict[str, object], Line]:
    """A comparison's CSV row and its line on the page: the figures given, then its test and its cautions."""
    compared = contrast.comparison
    baseline, one, p = compared.first, compared.second, compared.p_value or 0.0
    cautions = [
        f"{what} {'differ' if what.endswith('s') else 'differs'}"
        for what in compared.confounds | compared.left_out
    ]
    cautions += caveats(baseline) | caveats(one)
    against = baseline.name.model if is_floor(compared) else baseline.name.guide
    row = one.name.columns | {"baseline": against, "baseline_setup": baseline.name.setup, **figures}
    row |= {"p": p, "p_holm": contrast.holm_p, "significant": int(contrast.is_significant)}
    labels = {"Guide": guide_cell(one), "Baseline": lines(against, baseline.name.qualifier)}
    tested = {"p": p_value(p), "Holm p": p_value(contrast.holm_p), "Cautions": cautions_cell(cautions)}
    return row | {"cautions": ", ".join(cautions)}, Line(heading(one), labels, {**cells, **tested})


def accuracy_cell(condition: Condition, estimate: Interval) -> str:
    return with_interval(estimate, dagger(condition))


def cautions_cell(cautions: Iterable[str]) -> str:
    return ";\n".join(dict.fromkeys(cautions))


def estimate_columns(name: str, estimate: Interval | Estimate, prefix: str = "") -> dict[str, float]:
    value = nan if estimate.value is None else estimate.value
    return {name: value, f"{prefix}low": estimate.low, f"{prefix}high": estimate.high}


def percent_mark(panel: str, place: str | int, series: str, numbers: Iterable[float], note: str = "") -> Mark:
    value, low, high, reference, *_ = (*(100 * number for number in numbers), nan, nan, nan)
    return Mark(panel, place, series, value, low, high, reference, note)


def horizon_mark(panel: str, row: str, series: str, run: Condition) -> Mark:
    assert run.horizon
    horizon = run.horizon
    note = estimate_in_words(horizon) + dagger(run) + ("" if horizon.fits else ", poor fit")
    return Mark(panel, row, series, horizon.value or nan, horizon.low, horizon.high, note=note)


def top_level(conditions: Iterable[Condition]) -> int:
    """The highest level that any of the runs played."""
    return max((one.horizon.counts[-1].level for one in conditions if one.horizon), default=0)


def guide_series(conditions: Iterable[Condition]) -> dict[str, Look]:
    return {one.name.variant: guide_look(one.identity.guide) for one in in_order(conditions)}


def guide_rows(conditions: Iterable[Condition]) -> dict[str, str | None]:
    return {name: look.colour for name, look in guide_series(conditions).items()}


def plain_series(names: Iterable[str]) -> dict[str, Look]:
    """Series that differ in shape alone, because colour stands for the guide."""
    return {name: Look("#444444", shape) for name, shape in zip(names, cycle("os^DvPX*<>"))}


def example_series(conditions: Iterable[Condition]) -> dict[str, Look]:
    by_shots = {one.name.shots: one.name.examples for one in conditions}
    return plain_series(by_shots[shots] for shots in sorted(by_shots))
