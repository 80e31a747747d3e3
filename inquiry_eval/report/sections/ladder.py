"""The ladder: horizons, their ratios, and accuracy, observations and tokens by level."""

from collections.abc import Sequence
from functools import partial
from math import nan

import pandas as pd

from inquiry_eval.analysis.horizon import Estimate
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.charts import Chart, Mark
from inquiry_eval.report.render.horizon_figure import Climb, horizon_pages
from inquiry_eval.report.render.looks import guide_look
from inquiry_eval.report.render.tables import Line, table_of
from inquiry_eval.report.sections.section import (
    HOW_TESTED,
    Section,
    columns_of,
    contrast_row,
    dagger,
    figure_of,
    guide_series,
    heading,
    line,
    panel,
)
from inquiry_eval.report.stats.comparison import Contrast
from inquiry_eval.report.text import estimate_lines, lines, number, percent

_LEVEL = "An equation's level is the number of times that inputs occur in it."


def horizons(conditions: Sequence[Condition]) -> Section | None:
    data, shown, climbs = [], [], []
    for one in conditions:
        if one.horizon is None:
            continue
        horizon = one.horizon
        lowest, highest = horizon.counts[0].level, horizon.counts[-1].level
        counts = {"equations": len(one.equations), "episodes": len(one.scored)}
        tried = {"lowest_level": lowest, "highest_level": highest}
        remarks = lines(str(horizon.edge or ""), "" if horizon.fits else "poor fit")
        data.append(
            columns_of(one)
            | _columns("horizon", horizon)
            | counts
            | tried
            | {"remarks": remarks.replace("\n", ", ")}
        )
        cells = {
            "Horizon": estimate_lines(horizon, dagger(one)),
            "Levels tried": f"{lowest} to {highest}",
            "Equations": f"{len(one.equations):,}",
            "Episodes": f"{len(one.scored):,}",
            "Remarks": remarks,
        }
        shown.append(line(one, cells))
        look = guide_look(one.identity.guide)
        climbs.append(Climb(panel(one), one.name.variant, look, horizon, is_limited=bool(one.limits)))
    if not data:
        return None
    return Section(
        "Horizons",
        f"{_LEVEL} The horizon is the level that is solved half of the time, by a logistic fit to the log of "
        "the level, with its 95% interval. If it lies beyond the levels tried, it is only a bound, with the "
        "count that this rests on. A poor fit means that the shares solved stray from the curve. A larger "
        "point stands for more equations.",
        table_of(data, shown, prose=["Remarks"], optional=["Levels tried", "Equations", "Episodes"]),
        partial(horizon_pages, climbs),
    )


def ratios(contrasts: Sequence[Contrast]) -> Section | None:
    rows = [
        contrast_row(
            one, _columns("ratio", ratio), {"Ratio": estimate_lines(ratio, "*" * one.is_significant)}
        )
        for one in contrasts
        if (ratio := one.comparison.ratio)
    ]
    if not rows:
        return None
    return Section(
        "Each horizon against its baseline's",
        "The guide's horizon divided by its baseline's, with a 95% interval that takes the two runs as "
        "independent. A ratio of 1 means no difference. p is from the paired test if both ran the same fixed "
        f"levels, and otherwise from the likelihood of the ratio. {HOW_TESTED}",
        table_of(
            [row for row, _ in rows], [shown for _, shown in rows], prose=["Cautions"], optional=["Cautions"]
        ),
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
    """Each run's means at each of its levels, sorted by heading and then by level."""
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
