"""What a solved equation cost."""

from collections.abc import Sequence
from math import isnan, nan

from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.charts import Chart, Mark
from inquiry_eval.report.render.tables import table_of
from inquiry_eval.report.sections.section import (
    Section,
    columns_of,
    dagger,
    example_series,
    guide_rows,
    line,
    panel,
)
from inquiry_eval.report.text import number, title_of


def tokens(conditions: Sequence[Condition]) -> Section | None:
    if not (conditions := [one for one in conditions if one.has("input_tokens")]):
        return None
    roles = sorted({role for one in conditions for role in one.identity.roles})
    data, shown, marks = [], [], []
    for one in conditions:
        figures = _figures(one, roles)
        data.append(columns_of(one) | figures)
        cells = {title_of(name): number(value, ",.0f") for name, value in figures.items()}
        cells["Solved episodes"] += dagger(one)
        shown.append(line(one, cells))
        if not isnan(cost := figures["tokens_per_solved"]):
            marks.append(Mark(panel(one, False), one.name.variant, one.name.examples, cost))
    text = (
        "The learner's tokens in all scored episodes, solved or not, over the number solved. Where nothing "
        "was solved there is no figure. Cached input is counted, and a judge's tokens are not."
    )
    if roles:
        text += " The tokens of a model that the guide consults have columns of their own."
    axis = "Tokens for each solved equation"
    chart = Chart("dots", marks, axis, example_series(conditions), guide_rows(conditions), scale="count")
    return Section("Tokens for each solved equation", text, table_of(data, shown), [chart])


def _figures(condition: Condition, roles: Sequence[str]) -> dict[str, float]:
    scored = condition.scored
    counted = scored["input_tokens"].notna()
    episodes, solved = int(counted.sum()), int(scored["correct"][counted].sum())
    read, written = float(scored["input_tokens"].sum()), float(scored["output_tokens"].sum())
    figures = {
        "input_per_episode": read / episodes,
        "output_per_episode": written / episodes,
        "solved_episodes": solved,
        "tokens_per_solved": (read + written) / solved if solved else nan,
    }
    for prefix in (f"{role}_{direction}" for role in roles for direction in ("input", "output")):
        spent = scored[f"{prefix}_tokens"].sum() if condition.has(f"{prefix}_tokens") else nan
        figures[f"{prefix}_per_episode"] = float(spent) / episodes
    return figures
