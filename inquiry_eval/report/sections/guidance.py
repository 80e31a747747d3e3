"""For a guide that has a placebo: what each kind of help gained, and what it took."""

from collections.abc import Sequence
from math import nan

from inquiry_eval.guides.built_in import FAIR_CONTROL, PLACEBOS
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.charts import Chart
from inquiry_eval.report.render.looks import Look, guide_look
from inquiry_eval.report.render.tables import table_of
from inquiry_eval.report.sections.section import (
    HOW_TESTED,
    Section,
    columns_of,
    dagger,
    estimate_columns,
    line,
    panel,
    percent_mark,
)
from inquiry_eval.report.stats.baselines import is_of_placebo
from inquiry_eval.report.stats.comparison import Contrast
from inquiry_eval.report.text import lines, number, p_value, with_interval


def gains(conditions: Sequence[Condition], contrasts: Sequence[Contrast]) -> Section | None:
    series = {"control": f"over {FAIR_CONTROL}", "placebo": "over the placebo"}
    found: dict[Condition, dict[str, Contrast]] = {}
    for contrast in contrasts:
        compared = contrast.comparison
        if compared.second.identity.guide in PLACEBOS and compared.pairs:
            if is_of_placebo(compared):
                found.setdefault(compared.second, {})["placebo"] = contrast
            elif compared.first.identity.guide == FAIR_CONTROL:
                found.setdefault(compared.second, {})["control"] = contrast
    data, shown, marks = [], [], []
    for one in (one for one in conditions if one in found):
        means, row, cells = one.equations.mean(numeric_only=True), columns_of(one), {}
        hints, tokens = means.get("hints", nan), means["input_tokens"] + means["output_tokens"]
        stars = "*" * any(contrast.is_significant for contrast in found[one].values())
        name, note = (one.name.qualifier or one.name.guide) + stars, f"{number(hints, '.1f')} hints"
        for key, contrast in found[one].items():
            gain, star = contrast.comparison.difference, "*" * contrast.is_significant
            row |= estimate_columns(f"over_{key}", gain, f"over_{key}_")
            row[f"over_{key}_p_holm"] = contrast.holm_p
            cell = with_interval(gain, star + dagger(one), sign="+")
            cells[f"Gain {series[key]}"] = lines(cell, f"Holm p {p_value(contrast.holm_p)}")
            marks.append(percent_mark(panel(one), name, series[key], gain, note))
        data.append(row | {"hints": hints, "tokens": tokens})
        shown.append(line(one, cells | {"Hints": number(hints, ".1f"), "Tokens": number(tokens, ",.0f")}))
    if not data:
        return None
    looks = {series["control"]: guide_look(FAIR_CONTROL), series["placebo"]: Look("#D55E00", "o")}
    return Section(
        "Which guidance helps",
        "Each run's gain in accuracy over the fair control, and over the placebo with the same timing, with "
        "95% intervals. A star (*) marks a run with a significant difference.",
        table_of(data, shown, order=[f"Gain {name}" for name in series.values()]),
        [Chart("dots", marks, "Gain in accuracy (points)", looks, scale="signed")],
        of_table=f"Hints and the learner's tokens are means for an episode. {HOW_TESTED}",
    )
