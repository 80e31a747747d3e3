"""The ladder: horizons, their ratios, and accuracy, observations and tokens by level."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import ceil, nan

import numpy as np
import pandas as pd

from inquiry_eval.analysis.horizon import LevelCount
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.charts import Chart, Mark
from inquiry_eval.report.render.tables import Line, table_of
from inquiry_eval.report.sections.glossary import LEVEL
from inquiry_eval.report.sections.section import (
    HOW_TESTED,
    LEVEL_AXIS,
    Section,
    columns_of,
    contrast_row,
    dagger,
    estimate_columns,
    guide_rows,
    guide_series,
    heading,
    horizon_mark,
    line,
    panel,
    plain_series,
    top_level,
)
from inquiry_eval.report.stats.comparison import Contrast
from inquiry_eval.report.text import estimate_lines, lines, number, percent

_MOST_POINTS = 8


def horizons(conditions: Sequence[Condition]) -> Section | None:
    data, shown, panels = [], [], defaultdict(list)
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
            | estimate_columns("horizon", horizon)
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
        panels[panel(one)].append(one)
    if not data:
        return None
    return Section(
        "Horizons",
        f"{LEVEL} The horizon is the level that is solved half of the time, by a logistic fit to the log of "
        "the level, with its 95% interval. If it lies beyond the levels tried, it is only a bound, with the "
        "count that this rests on. A poor fit means that the shares solved stray from the curve. A larger "
        "point stands for more equations.",
        table_of(data, shown, prose=["Remarks"], optional=["Levels tried", "Equations", "Episodes"]),
        [chart for title, runs in panels.items() for chart in _climbs(title, runs, conditions)],
    )


def ratios(contrasts: Sequence[Contrast]) -> Section | None:
    rows = [
        contrast_row(
            one, estimate_columns("ratio", ratio), {"Ratio": estimate_lines(ratio, "*" * one.is_significant)}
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


def _climbs(title: str, runs: list[Condition], everything: Sequence[Condition]) -> tuple[Chart, Chart]:
    """One model's shares solved with their curves, and beside them its horizons."""
    points, curves, top = [], {}, top_level(everything)
    for one in runs:
        assert one.horizon
        name, counts = one.name.variant, one.horizon.counts
        points += [Mark(title, at, name, 100 * share, weight=count) for at, share, count in _points(counts)]
        tried = np.geomspace(counts[0].level, counts[-1].level, 60)
        if (curve := one.horizon.curve(tried)) is not None:
            curves[name] = tried, 100 * curve
    series = guide_series(one for one in everything if one.horizon)
    ends = [horizon_mark(title, one.name.variant, "", one) for one in runs]
    return (
        Chart("curves", points, "Equations solved (%)", series, {}, "Level", top_level=top, curves=curves),
        Chart("dots", ends, LEVEL_AXIS, plain_series([""]), guide_rows(runs), top_level=top),
    )


def _points(counts: Sequence[LevelCount]) -> Iterable[tuple[float, float, float]]:
    """Each point's level, share solved and equations. Where levels are many, neighbours share a point."""
    levels, solved, tried = np.array(counts).T
    group = np.arange(len(levels))
    if len(levels) > _MOST_POINTS:
        before = np.cumsum(tried) - tried
        group = np.unique(before // ceil(tried.sum() / _MOST_POINTS), return_inverse=True)[1]
    logs, solved, tried = (np.bincount(group, one) for one in (tried * np.log2(levels), solved, tried))
    return zip(2 ** (logs / tried), solved / tried, tried, strict=True)


def _effort(conditions: Sequence[Condition], what: str, form: str, text: str) -> Section | None:
    found = [(one, level, own[what]) for one, level, own in _every_level(conditions) if pd.notna(own[what])]
    if not found:
        return None
    data = [columns_of(one) | {"level": level, what: mean} for one, level, mean in found]
    shown = [_level_line(one, level, number(mean, form) + dagger(one)) for one, level, mean in found]
    marks = [Mark(panel(one), level, one.name.variant, mean) for one, level, mean in found]
    series, label = guide_series(one for one, _, _ in found), what.capitalize()
    chart = Chart(
        "lines", marks, label, series, place_label="Level", scale="count", top_level=top_level(conditions)
    )
    return Section(f"{label} by level", text, table_of(data, shown, order=series), [chart])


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
