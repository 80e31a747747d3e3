"""Accuracy: overall, against baselines, by number of inputs and by cycle."""

from collections.abc import Sequence
from math import isnan

from inquiry_eval.report.baselines import baseline_label, with_baselines
from inquiry_eval.report.charts import Chart
from inquiry_eval.report.comparison import compare
from inquiry_eval.report.published import CREDIT, published_accuracy
from inquiry_eval.report.results import Condition, in_order
from inquiry_eval.report.sections.section import (
    ACCURACY_AXIS,
    Section,
    accuracy_cell,
    accuracy_columns,
    examples,
    labels,
    panel,
    percent_mark,
    scored,
)
from inquiry_eval.report.statistics import ALPHA, holm, proportion
from inquiry_eval.report.tables import table_of
from inquiry_eval.report.text import MISSING, counted, interval, p_value, percent

_MOST_CYCLES = 10


def overall(conditions: Sequence[Condition]) -> Section | None:
    if not (conditions := scored(conditions)):
        return None
    guides = in_order(one.name.guide for one in conditions)
    is_uneven = len({len(one.equations) for one in conditions}) > 1
    data, shown, marks = [], [], []
    for one in conditions:
        published = published_accuracy(one.setup)
        counts = {"equations": len(one.equations), "episodes": len(one.scored), "not_scored": one.unscored}
        data.append(one.name.columns | accuracy_columns(one.accuracy) | counts | {"published": published})
        cell = accuracy_cell(one, one.accuracy) + f"\nn = {len(one.equations)}" * is_uneven
        cell += f"\npaper {percent(published)}" * (not isnan(published))
        row = labels(one)
        shown.append((row, {row.pop("Method"): cell}))
        marks.append(
            percent_mark(
                panel(one, False), one.name.guide, examples(one.name.shots), [*one.accuracy, published]
            )
        )
    text = "Percent of equations solved, with a 95% interval clustered by equation structure. " + (
        "n is the number of equations."
        if is_uneven
        else f"Each figure is over {counted(len(conditions[0].equations), 'equation')}."
    )
    if any(not isnan(mark.reference) for mark in marks):
        text += (
            f" The paper's figure ({CREDIT}) comes from other prompts and other samples of equations, so it "
            "is a landmark and not a target."
        )
    # An empty first entry puts the methods' columns in order.
    table = table_of(data, [(shown[0][0], dict.fromkeys(guides, MISSING)), *shown])
    reference = "paper (other prompts and samples)"
    chart = Chart("dots", marks, ACCURACY_AXIS, _shot_series(conditions), guides, reference_label=reference)
    return Section("Accuracy", text, table, chart)


def against_baselines(conditions: Sequence[Condition], chosen: Sequence[str]) -> Section | None:
    compared = [found for pair in with_baselines(conditions, chosen) if (found := compare(*pair)).pairs]
    if not compared:
        return None
    data, shown, marks, rows = [], [], [], {}
    for one, adjusted in zip(compared, holm([one.p_value for one in compared]), strict=True):
        name, base, change = one.second.name, one.first.name, one.difference
        baseline = baseline_label(one.first)
        is_clear = adjusted < ALPHA and not change.low <= 0 <= change.high
        counts = {"equations": len(one.pairs), "gained": len(one.gained), "lost": len(one.lost)}
        data.append(
            name.columns
            | {"baseline": base.guide, "baseline_setup": base.setup}
            | {"difference": change.value, "low": change.low, "high": change.high, **counts}
            | {
                "p": one.p_value,
                "p_holm": adjusted,
                "clear": int(is_clear),
                "cautions": ", ".join(one.warnings),
            }
        )
        cells = {"Difference": f"{percent(change.value, '+')}{'*' * is_clear}\n{interval(change, '+')}"}
        cells |= {word.capitalize(): str(count) for word, count in counts.items()}
        cells |= {"p": p_value(one.p_value), "Holm p": p_value(adjusted)}
        cells["Cautions"] = "\n".join(["", *one.warnings])
        shown.append((labels(one.second) | {"Baseline": baseline}, cells))
        rows[row := f"{name.guide} vs {baseline}"] = name.guide
        marks.append(percent_mark(panel(one.second, False), row, examples(name.shots), change))
    order = in_order(rows.values())
    return Section(
        "Each guide against its baseline",
        "The guide's accuracy minus its baseline's, in points, on the equations that both have. The 95% "
        "interval is clustered by structure and is not widened for multiplicity. p is from the exact McNemar "
        f"test, and Holm's correction is over the {counted(len(compared), 'comparison')} in this table. "
        f"* marks a difference whose Holm p is below {ALPHA} and whose interval excludes zero.",
        table_of(data, shown),
        Chart(
            "dots",
            marks,
            "Difference in accuracy (points), with 95% interval",
            _shot_series([one.second for one in compared]),
            sorted(rows, key=lambda row: (order.index(rows[row]), row)),
            scale="signed",
        ),
    )


def by_inputs(conditions: Sequence[Condition]) -> Section | None:
    conditions = scored(conditions)
    sizes = sorted({int(size) for one in conditions for size in one.equations["variables"].unique()})
    if len(sizes) < 2:
        return None
    series = {size: counted(size, "input") for size in sizes}
    data, shown, marks = [], [], []
    for one in conditions:
        cells = dict.fromkeys(series.values(), MISSING)
        for size, own in one.equations[["variables", "correct", "structure"]].groupby("variables"):
            estimate = proportion(own["correct"], own["structure"])
            counts = {"variables": int(size), "equations": len(own)}
            data.append(one.name.columns | counts | accuracy_columns(estimate))
            cells[series[size]] = accuracy_cell(one, estimate)
            marks.append(percent_mark(panel(one), one.name.guide, series[size], estimate))
        shown.append((labels(one), cells))
    guides = in_order(one.name.guide for one in conditions)
    return Section(
        "Accuracy by number of inputs",
        "Percent of equations solved, with a 95% interval. Distractors count as inputs.",
        table_of(data, shown),
        Chart("dots", marks, ACCURACY_AXIS, list(series.values()), guides),
    )


def by_cycle(conditions: Sequence[Condition]) -> Section | None:
    cycles = {one: _cycles(one) for one in conditions if one.has("solved") and one.verifier != "none"}
    if not (cycles := {one: count for one, count in cycles.items() if count}):
        return None
    headers = [f"Cycle {cycle}" for cycle in range(1, max(cycles.values()) + 1)]
    data, shown, marks = [], [], []
    for one, count in cycles.items():
        episodes = one.scored[one.scored["solved"].notna()]
        cells = dict.fromkeys(headers, MISSING)
        for cycle in range(1, count + 1):
            shares = (episodes["solved_cycle"] <= cycle).groupby(episodes["sample_id"]).mean()
            estimate = proportion(shares, one.equations["structure"][shares.index])
            data.append(one.name.columns | {"cycle": cycle} | accuracy_columns(estimate))
            cells[headers[cycle - 1]] = accuracy_cell(one, estimate)
            marks.append(percent_mark(panel(one), cycle, one.name.guide, [estimate.value]))
        shown.append((labels(one), cells | {"Final answer": accuracy_cell(one, one.accuracy)}))
    guides = in_order(one.name.guide for one in cycles)
    return Section(
        "Accuracy by cycle",
        "Percent of equations solved by the end of each cycle, with a 95% interval, for methods with a "
        "verifier. A cycle ends with a hypothesis. An episode counts from the first that was true, if its "
        f"final answer was true as well. At most {_MOST_CYCLES} cycles are shown, and none that no episode "
        "reached.",
        table_of(data, shown),
        Chart("lines", marks, "Solved (%)", guides, place_label="Cycle"),
    )


def _cycles(condition: Condition) -> int:
    column = next((name for name in ("verdicts", "solved_cycle") if condition.has(name)), None)
    return min(_MOST_CYCLES, int(condition.scored[column].max())) if column else 0


def _shot_series(conditions: Sequence[Condition]) -> list[str]:
    return [examples(shots) for shots in sorted({one.name.shots for one in conditions})]
