"""Accuracy across conditions that differ in one thing: the schedule, the naming, or the equation set."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from inquiry_eval.lab.settings import Settings
from inquiry_eval.report.data.identity import listed
from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.render.charts import Chart
from inquiry_eval.report.render.looks import guide_look
from inquiry_eval.report.render.tables import Line, table_of
from inquiry_eval.report.sections.section import (
    ACCURACY_AXIS,
    Section,
    accuracy_cell,
    columns_of,
    estimate_columns,
    percent_mark,
    with_accuracy,
)
from inquiry_eval.report.text import lines

ValueOf = Callable[[dict[str, str]], str]


def by_schedule(conditions: Sequence[Condition]) -> Section | None:
    return _by_factor(
        conditions,
        "Schedule",
        "A schedule gives the experiments in each cycle, and n is the number of inputs.",
        ("schedule",),
        lambda settings: settings.get("schedule", Settings().schedule),
    )


def by_naming(conditions: Sequence[Condition]) -> Section | None:
    def value_of(settings: dict[str, str]) -> str:
        context = "with context" if "context" in settings else "no context"
        return f"{settings.get('naming', 'own names')}, {context}"

    return _by_factor(
        conditions,
        "Naming and context",
        "Variables are abstract (A, B, C) or keep their own symbols. Context gives the full name of each.",
        ("naming", "context"),
        value_of,
    )


def by_set(conditions: Sequence[Condition]) -> Section | None:
    return _by_factor(
        conditions,
        "Equation set",
        "The sets hold different equations, so these figures are not paired.",
        ("equations",),
        lambda settings: settings.get("equations", Settings().equations),
        qualifiers=("variables", "count", "levels"),
    )


def _by_factor(
    conditions: Sequence[Condition],
    factor: str,
    text: str,
    keys: tuple[str, ...],
    value_of: ValueOf,
    qualifiers: tuple[str, ...] = (),
) -> Section | None:
    """Sets side by side the runs that differ only in the settings `keys`.

    `qualifiers` are further settings that may differ. They are shown with the factor's value.
    """
    groups = defaultdict(list)
    for one in with_accuracy(conditions):
        name = one.name
        rest = {key: value for key, value in name.settings.items() if key not in keys + qualifiers}
        groups[lines(name.model, listed(rest), name.examples), name.guide].append(one)
    entries = [
        (title, _described(one, value_of, qualifiers), one)
        for (title, _), group in groups.items()
        if len({value_of(one.name.settings) for one in group}) > 1
        for one in group
    ]
    if not entries:
        return None
    entries.sort(key=lambda entry: (_natural(entry[0].casefold()), _natural(entry[1])))
    data, shown, marks = [], [], []
    for title, value, one in entries:
        counts = {"level": value, "equations": len(one.equations)}
        data.append(columns_of(one) | counts | estimate_columns("accuracy", one.accuracy))
        cells = {one.name.guide: accuracy_cell(one, one.accuracy)}
        shown.append(Line(title.replace("\n", " · "), {factor: value}, cells))
        marks.append(percent_mark(title, value, one.name.guide, one.accuracy))
    series = {one.name.guide: guide_look(one.identity.guide) for one in in_order(one for *_, one in entries)}
    rows = dict.fromkeys(sorted({value for _, value, _ in entries}, key=_natural))
    return Section(
        f"Accuracy by {factor.lower()}",
        f"Percent of equations solved, with a 95% interval. {text}",
        table_of(data, shown, order=series),
        [Chart("dots", marks, ACCURACY_AXIS, series, rows)],
    )


def _described(condition: Condition, value_of: ValueOf, qualifiers: tuple[str, ...]) -> str:
    name = condition.name
    extra = listed({key: name.settings[key] for key in qualifiers if key in name.settings} | name.marks)
    value = value_of(name.settings)
    return f"{value} ({extra})" if extra else value


def _natural(text: str) -> list[str]:
    """A sort key that reads digits as numbers, so that 7-3-3 comes before 10-3-3."""
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", text)]
