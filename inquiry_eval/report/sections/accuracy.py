"""Accuracy: overall, against baselines, by number of inputs and by cycle."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from inquiry_eval.errors import counted
from inquiry_eval.report.data.published import CREDIT, published_accuracy
from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.render.charts import Chart
from inquiry_eval.report.render.looks import guide_look
from inquiry_eval.report.render.tables import Line, table_of
from inquiry_eval.report.sections.section import (
    ACCURACY_AXIS,
    HOW_TESTED,
    Section,
    accuracy_cell,
    columns_of,
    contrast_row,
    estimate_columns,
    example_series,
    guide_cell,
    guide_rows,
    guide_series,
    heading,
    line,
    panel,
    percent_mark,
    plain_series,
    with_accuracy,
)
from inquiry_eval.report.stats.baselines import baseline_name
from inquiry_eval.report.stats.cohorts import between_people, cohort_proportion
from inquiry_eval.report.stats.comparison import Contrast
from inquiry_eval.report.text import lines, percent, with_interval

_MOST_CYCLES = 10


def overall(conditions: Sequence[Condition]) -> Section | None:
    if not (conditions := with_accuracy(conditions)):
        return None
    is_uneven = len({len(one.equations) for one in conditions}) > 1
    data, shown, marks = [], [], []
    for one in conditions:
        name, published = one.name, published_accuracy(one.identity)
        counts = {"equations": len(one.equations), "episodes": len(one.scored), "published": published}
        data.append(columns_of(one) | estimate_columns("accuracy", one.accuracy) | counts)
        cell = lines(
            accuracy_cell(one, one.accuracy),
            f"n = {len(one.equations)}" if is_uneven else "",
            "" if isnan(published) else f"paper {percent(published)}",
        )
        shown.append(
            Line(heading(one, False), {"Guide": guide_cell(one)}, {name.examples or "Accuracy": cell})
        )
        marks.append(percent_mark(panel(one, False), name.variant, name.examples, [*one.accuracy, published]))

    text = "Percent of equations solved, with a 95% interval. "
    if is_uneven:
        text += "n is the number of equations."
    else:
        text += f"Each figure is over {counted(len(conditions[0].equations), 'equation')}."
    if any(not isnan(mark.reference) for mark in marks):
        text += (
            f" The paper's figure ({CREDIT}) comes from other prompts and other samples of equations, so it "
            "is a landmark and not a target."
        )
    series, reference = example_series(conditions), "paper (other prompts and samples)"
    chart = Chart("dots", marks, ACCURACY_AXIS, series, guide_rows(conditions), reference_label=reference)
    return Section("Accuracy", text, table_of(data, shown, order=series), [chart])


def against_baselines(contrasts: Sequence[Contrast]) -> Section | None:
    if not (contrasts := [one for one in contrasts if one.comparison.pairs]):
        return None
    data, shown, marks, rows = [], [], [], []
    for contrast in contrasts:
        compared = contrast.comparison
        one, change = compared.second, compared.difference
        gained, lost = len(compared.gained), len(compared.lost)
        figures = estimate_columns("difference", change)
        figures |= {"equations": len(compared.pairs), "gained": gained, "lost": lost}
        cells = {
            "Gain": with_interval(change, "*" if contrast.is_significant else "", sign="+"),
            "Gained, lost": f"{gained}, {lost}\nof {len(compared.pairs)}",
        }
        columns, on_page = contrast_row(contrast, figures, cells)
        data.append(columns)
        shown.append(on_page)
        row = f"{one.name.variant} vs {baseline_name(compared)}"
        rows.append((row, one))
        marks.append(percent_mark(panel(one, False), row, one.name.examples, change))

    measured = in_order(one for _, one in rows)
    rows.sort(key=lambda row: measured.index(row[1]))
    colours = {row: guide_look(one.identity.guide).colour for row, one in rows}
    axis = "Gain in accuracy (points), with 95% interval"
    return Section(
        "Each guide against its baseline",
        "The gain is the guide's accuracy minus its baseline's, in points, on the equations that both have, "
        "with a 95% interval. An equation is gained if the guide solved it more often than the baseline, and "
        "lost if less often. p is from an exact test that flips whole structures, or for a cohort of people "
        f"from a t-test. {HOW_TESTED}",
        table_of(data, shown, prose=["Cautions"], optional=["Cautions"]),
        [Chart("dots", marks, axis, example_series(measured), colours, scale="signed")],
    )


def by_inputs(conditions: Sequence[Condition]) -> Section | None:
    """Accuracy by number of inputs. Runs on a ladder are left out, since there it only follows the level."""
    conditions = [one for one in with_accuracy(conditions) if not one.has("level")]
    sizes = sorted({int(size) for one in conditions for size in one.equations["variables"].unique()})
    if len(sizes) < 2:
        return None
    series = {size: counted(size, "input") for size in sizes}
    data, shown, marks = [], [], []
    for one in conditions:
        inputs, correct, structure = (
            one.equations[key].to_numpy() for key in ("variables", "correct", "structure")
        )
        for size in map(int, np.unique(inputs)):
            chosen = inputs == size
            estimate = cohort_proportion(
                correct[chosen], structure[chosen], one.people(one.equations.index[chosen])
            )
            counts = {"variables": size, "equations": int(chosen.sum())}
            data.append(columns_of(one) | counts | estimate_columns("accuracy", estimate))
            shown.append(line(one, {series[size]: accuracy_cell(one, estimate)}))
            marks.append(percent_mark(panel(one), one.name.variant, series[size], estimate))
    return Section(
        "Accuracy by number of inputs",
        "Percent of equations solved, with a 95% interval. Distractors count as inputs.",
        table_of(data, shown, order=series.values()),
        [Chart("dots", marks, ACCURACY_AXIS, plain_series(series.values()), guide_rows(conditions))],
    )


def by_cycle(conditions: Sequence[Condition]) -> Section | None:
    verified = [one for one in with_accuracy(conditions) if one.has("solved") and one.verifier != "none"]
    if not (cycles := {one: count for one in verified if (count := _cycles(one))}):
        return None
    data, shown, marks = [], [], []
    for one, count in cycles.items():
        episodes = one.scored.loc[one.scored["solved"].notna(), ["equation_id", "solved_cycle", "player"]]
        names, equation = np.unique(episodes["equation_id"].to_numpy(str), return_inverse=True)
        solved_at, structures = episodes["solved_cycle"].to_numpy(), one.equations["structure"][names]
        final = estimate_columns("final_accuracy", one.accuracy, "final_")
        for cycle in range(1, count + 1):
            shares = np.bincount(equation, solved_at <= cycle) / np.bincount(equation)
            people = between_people(solved_at <= cycle, equation, episodes["player"])
            estimate = cohort_proportion(shares, structures, people)
            data.append(columns_of(one) | {"cycle": cycle} | estimate_columns("accuracy", estimate) | final)
            shown.append(line(one, {f"Cycle {cycle}": accuracy_cell(one, estimate)}))
            marks.append(percent_mark(panel(one), cycle, one.name.variant, [estimate.value]))
        shown.append(line(one, {"Final answer": accuracy_cell(one, one.accuracy)}))
    return Section(
        "Accuracy by cycle",
        "Percent of equations solved by the end of each cycle, with a 95% interval, for guides with a "
        "verifier. A cycle ends with a hypothesis. An episode counts from the first that was true, if its "
        f"final answer was true as well. At most {_MOST_CYCLES} cycles are shown, and none that no episode "
        "reached.",
        table_of(data, shown, order=[f"Cycle {cycle}" for cycle in range(1, max(cycles.values()) + 1)]),
        [Chart("lines", marks, "Solved (%)", guide_series(cycles), place_label="Cycle")],
    )


def _cycles(condition: Condition) -> int:
    column = next((name for name in ("verdicts", "solved_cycle") if condition.has(name)), None)
    return min(_MOST_CYCLES, int(condition.scored[column].max())) if column else 0
