"""Accuracy across conditions that differ in one thing: the schedule, the naming, or the equation set."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from inquiry_eval.lab.settings import Settings
from inquiry_eval.report.charts import Chart
from inquiry_eval.report.results import Condition, in_order
from inquiry_eval.report.sections.section import (
    ACCURACY_AXIS,
    Section,
    accuracy_cell,
    accuracy_columns,
    examples,
    percent_mark,
    scored,
)
from inquiry_eval.report.setups import listed
from inquiry_eval.report.tables import table_of
from inquiry_eval.report.text import MISSING

Level = Callable[[dict[str, str]], str]


def by_schedule(conditions: Sequence[Condition]) -> Section | None:
    return _by_factor(
        conditions,
        "Schedule",
        "A schedule gives the experiments in each cycle, and n is the number of inputs.",
        ("schedule",),
        lambda settings: settings.get("schedule", Settings().schedule),
    )


def by_naming(conditions: Sequence[Condition]) -> Section | None:
    def level(settings: dict[str, str]) -> str:
        return f"{settings.get('naming', 'own names')}, {'with' if 'context' in settings else 'no'} context"

    return _by_factor(
        conditions,
        "Naming and context",
        "Variables are abstract (A, B, C) or keep their own symbols. Context gives the full name of each.",
        ("naming", "context"),
        level,
    )


def by_set(conditions: Sequence[Condition]) -> Section | None:
    return _by_factor(
        conditions,
        "Equation set",
        "The sets hold different equations, so these figures are not paired.",
        ("equations",),
        lambda settings: settings.get("equations", Settings().equations),
        qualifiers=("variables", "count"),
    )


def _by_factor(
    conditions: Sequence[Condition],
    factor: str,
    text: str,
    keys: tuple[str, ...],
    level_of: Level,
    qualifiers: tuple[str, ...] = (),
) -> Section | None:
    """`qualifiers` are settings that belong with a level, and do not make a new one."""
    groups = defaultdict(list)
    for one in scored(conditions):
        name = one.name
        rest = {key: value for key, value in name.settings.items() if key not in keys + qualifiers}
        groups[name.model, listed(rest), name.shots, name.guide].append(one)
    varied = {
        key: group for key, group in groups.items() if len({level_of(one.name.settings) for one in group}) > 1
    }
    if not varied:
        return None
    guides = in_order(guide for *_, guide in varied)
    data, shown, marks = [], [], []
    entries = [
        (key, _level(one, level_of, qualifiers), one) for key, group in varied.items() for one in group
    ]
    entries.sort(key=lambda entry: (entry[0][0].casefold(), entry[0][:3], _natural(entry[1])))
    for (model, setup, shots, guide), level, one in entries:
        counts = {"level": level, "equations": len(one.equations)}
        data.append(one.name.columns | counts | accuracy_columns(one.accuracy))
        row = {"Model": model, "Setup": setup, "Examples": shots, factor: level}
        shown.append((row, {guide: accuracy_cell(one, one.accuracy)}))
        title = "\n".join(filter(None, [model, setup, examples(shots)]))
        marks.append(percent_mark(title, level, guide, one.accuracy))
    return Section(
        f"Accuracy by {factor.lower()}",
        f"Percent of equations solved, with a 95% interval. {text}",
        table_of(data, [(shown[0][0], dict.fromkeys(guides, MISSING)), *shown]),
        Chart("dots", marks, ACCURACY_AXIS, guides, sorted({level for _, level, _ in entries}, key=_natural)),
    )


def _level(condition: Condition, level_of: Level, qualifiers: tuple[str, ...]) -> str:
    name = condition.name
    extra = listed({key: name.settings[key] for key in qualifiers if key in name.settings} | name.marks)
    return level_of(name.settings) + f" ({extra})" * bool(extra)


def _natural(text: str) -> list[str]:
    """So that 7-3-3 comes before 10-3-3."""
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", text)]
