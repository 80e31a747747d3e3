"""The ladder: horizons, their ratios, and accuracy, observations and tokens by level."""

from collections.abc import Sequence
from functools import partial
from math import nan

import pandas as pd

from inquiry_eval.analysis.horizon import Estimate, horizon_ratio
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.charts import Chart, Mark
from inquiry_eval.report.render.horizon_figure import Climb, Point, horizon_pages
from inquiry_eval.report.render.looks import guide_look
from inquiry_eval.report.render.tables import Line, table_of
from inquiry_eval.report.render.text import estimate_lines, number, percent
from inquiry_eval.report.sections.section import (
    Section,
    columns_of,
    dagger,
    figure_of,
    guide_cell,
    guide_series,
    heading,
    line,
    panel,
)
from inquiry_eval.report.stats.comparison import cautions

_LEVEL = "An equation's level is the number of times that inputs occur in it."


def horizons(conditions: Sequence[Condition]) -> Section | None:
    data, shown, climbs = [], [], []
    for one in conditions:
        if one.horizon is None:
            continue
        levels = _by_level(one)
        lowest, highest = int(levels.index.min()), int(levels.index.max())
        counts = {"equations": len(one.equations), "episodes": len(one.scored)}
        tried = {"lowest_level": lowest, "highest_level": highest}
        data.append(columns_of(one) | _columns("horizon", one.horizon) | counts | tried)
        cells = {
            "Horizon": estimate_lines(one.horizon, dagger(one)),
            "Levels tried": f"{lowest} to {highest}",
            "Equations": f"{len(one.equations):,}",
            "Episodes": f"{len(one.scored):,}",
        }
        shown.append(line(one, cells))
        points = list(map(Point, levels.index, levels["correct"], levels["equations"]))
        climbs.append(Climb(panel(one), one.name.variant, guide_look(one.setup.guide), points, one.horizon))
    if not data:
        return None
    return Section(
        "Horizons",
        f"{_LEVEL} The horizon is the level that is solved half of the time, by a logistic fit to the log of "
        "the level, with its 95% interval. If everything or nothing was solved, it is only a bound. A "
        "horizon beyond the levels tried is an extrapolation, and its curve is dotted there. A larger point "
        "stands for more equations.",
        table_of(data, shown, optional=["Levels tried", "Equations", "Episodes"]),
        partial(horizon_pages, climbs),
    )


def ratios(pairs: Sequence[tuple[Condition, Condition]]) -> Section | None:
    data, shown = [], []
    for baseline, one in pairs:
        if one.horizon is None or baseline.horizon is None:
            continue
        ratio, found = horizon_ratio(one.horizon, baseline.horizon), list(cautions(baseline, one))
        against = {"baseline": baseline.name.guide, "baseline_setup": baseline.name.setup}
        data.append(one.name.columns | against | _columns("ratio", ratio) | {"cautions": ", ".join(found)})
        labels = {"Guide": guide_cell(one), "Baseline": guide_cell(baseline)}
        shown.append(
            Line(heading(one), labels, {"Ratio": estimate_lines(ratio), "Cautions": "\n".join(found)})
        )
    if not data:
        return None
    return Section(
        "Each horizon against its baseline's",
        "The guide's horizon divided by its baseline's, with a 95% interval that takes the two runs as "
        "independent and is not widened for multiplicity. A ratio of 1 means no difference.",
        table_of(data, shown, prose=["Cautions"], optional=["Cautions"]),
    )


def accuracy_by_level(conditions: Sequence[Condition]) -> Section | None:
    data, shown = [], []
    for one, level, own in _every_level(conditions):
        equations = int(own["equations"])
        data.append(columns_of(one) | {"level": level, "equations": equations, "accuracy": own["correct"]})
        shown.append(_level_line(one, level, f"{percent(own['correct'])}{dagger(one)}\nn = {equations}"))
    if not data:
        return None
    text = (
        "Percent of equations solved at each level: the points of the figure. n is the number of equations."
    )
    return Section("Accuracy by level", text, table_of(data, shown, order=guide_series(conditions)))


def observations_by_level(conditions: Sequence[Condition]) -> Section | None:
    text = "The mean number of observations in an episode, solved or not. The budget grows with the level."
    return _effort(conditions, "observations", ",.1f", text)


def tokens_by_level(conditions: Sequence[Condition]) -> Section | None:
    text = "The mean number of the learner's input and output tokens in an episode, solved or not."
    return _effort(conditions, "tokens", ",.0f", text)


def _effort(conditions: Sequence[Condition], what: str, form: str, text: str) -> Section | None:
    found = [(one, level, own[what]) for one, level, own in _every_level(conditions) if pd.notna(own[what])]
    if not found:
        return None
    data = [columns_of(one) | {"level": level, what: mean} for one, level, mean in found]
    shown = [_level_line(one, level, number(mean, form) + dagger(one)) for one, level, mean in found]
    marks = [Mark(panel(one), level, one.name.variant, mean) for one, level, mean in found]
    series, label = guide_series(one for one, _, _ in found), what.capitalize()
    chart = Chart("lines", marks, label, series, place_label="Level", scale="count", is_by_level=True)
    return Section(f"{label} by level", text, table_of(data, shown, order=series), figure_of(chart))


def _by_level(condition: Condition) -> pd.DataFrame:
    equations = condition.equations
    grouped = equations.assign(
        observations=equations.get("experiments", nan),
        tokens=equations["input_tokens"] + equations["output_tokens"],
    ).groupby("level")
    return grouped[["correct", "observations", "tokens"]].mean().assign(equations=grouped.size())


def _every_level(conditions: Sequence[Condition]) -> list[tuple[Condition, int, dict[str, float]]]:
    """By heading and then by level, as a table's rows are."""
    found = [
        (one, int(level), own)
        for one in conditions
        if one.has("level")
        for level, own in _by_level(one).to_dict("index").items()
    ]
    headings = [heading(one) for one in conditions]
    return sorted(found, key=lambda entry: (headings.index(heading(entry[0])), entry[1]))


def _level_line(condition: Condition, level: int, cell: str) -> Line:
    return Line(heading(condition), {"Level": str(level)}, {condition.name.variant: cell})


def _columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {
        name: nan if estimate.value is None else estimate.value,
        "low": estimate.low,
        "high": estimate.high,
    }
