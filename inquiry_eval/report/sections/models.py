"""The models side by side: their ranking in each setting that they share, and their skills."""

from collections.abc import Sequence
from itertools import zip_longest
from math import nan

from inquiry_eval.analysis.horizon import Horizon
from inquiry_eval.report.data.profiles import Profiles
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.charts import Chart
from inquiry_eval.report.render.looks import Look
from inquiry_eval.report.render.tables import Line, table_of
from inquiry_eval.report.sections.section import (
    LEVEL_AXIS,
    Section,
    cautions_cell,
    columns_of,
    dagger,
    estimate_columns,
    horizon_mark,
    percent_mark,
    top_level,
)
from inquiry_eval.report.stats.caveats import caveats
from inquiry_eval.report.stats.comparison import Contrast
from inquiry_eval.report.stats.ranking import leaderboards, role_of
from inquiry_eval.report.stats.statistics import Interval
from inquiry_eval.report.text import estimate_lines, p_value, percent, with_interval

_LOOKS = {
    "": Look("#0B4F8A", "o"),
    "ceiling": Look("#117733", "^"),
    "floor": Look("#AA4433", "v"),
    "reference learner": Look("#777777", "D"),
}
_SKILLS = {
    "explore": "choosing the next experiment",
    "infer": "finding the equation",
    "check": "testing a hypothesis",
    "stop": "knowing when it is settled",
}


def ranked(conditions: Sequence[Condition]) -> Section | None:
    if not (boards := leaderboards(conditions)):
        return None
    data, shown, charts = [], [], []
    for board in boards:
        runs, marks = list(board.ranking.figures), []
        for place, (one, below) in enumerate(zip_longest(runs, runs[1:]), 1):
            figure, name, role = board.ranking.figures[one], f"{place}. {board.names[one]}", role_of(one)
            behind = " ".join(map(str, board.places_behind(one)))
            lead, lead_cells = _lead(board.contrasts.get((one, below)))
            if isinstance(figure, Horizon):
                measure, cell = "horizon", estimate_lines(figure, dagger(one))
                marks.append(horizon_mark(board.title, name, role, one))
            else:
                measure, cell = "accuracy", with_interval(figure, dagger(one))
                note = percent(figure.value) + dagger(one)
                marks.append(percent_mark(board.title, name, role, figure, note))
            about = {"place": place, "role": role, "equations": board.ranking.shared or len(one.equations)}
            words = {"ahead_of": behind, "cautions": ", ".join(caveats(one))}
            data.append(columns_of(one) | about | estimate_columns(measure, figure) | lead | words)
            cells = {measure.capitalize(): cell, **lead_cells, "Ahead of": behind}
            cells["Cautions"] = cautions_cell(caveats(one))
            shown.append(Line(board.title, {"Model": name}, cells))
        series = {role: look for role, look in _LOOKS.items() if role in map(role_of, runs)}
        top = top_level(conditions) if measure == "horizon" else 0
        label = LEVEL_AXIS if top else board.basis
        charts.append(Chart("dots", marks, label, series, top_level=top, ruled=("ceiling", "floor")))
    return Section(
        "The models",
        "Best first, with 95% intervals, in each setting that they share. A gap is called real if it is "
        "significant after a correction for every pair in every panel.",
        table_of(data, shown, order=["Accuracy", "Horizon"], prose=["Ahead of", "Cautions"]),
        charts,
        remarks={board.title: board.verdict for board in boards},
        of_table="The lead is over the next model: a paired difference in points, or a ratio of horizons. "
        "Holm p is its corrected p-value. Ahead of lists the places that are significantly worse.",
    )


def profile(profiles: Profiles | None) -> Section | None:
    if profiles is None or profiles.figures.empty:
        return None
    figures = profiles.figures
    is_mixed = figures["setup"].nunique() > 1
    names = {run: f"{run[0]} ({run[1]})" if is_mixed and run[1] else run[0] for run in profiles.cautions}
    whole = figures[figures["difficulty"] == "all"]
    shown, marks = [], []
    for row in whole.to_dict("records"):
        run, score = (row["model"], row["setup"]), Interval(row["score"], row["low"], row["high"])
        cell = f"{with_interval(score)}\nchance {percent(row['chance'])}\nn = {row['items']}"
        cells = {row["skill"].capitalize(): cell, "Cautions": "\n".join(profiles.cautions[run])}
        shown.append(Line("Profile" if is_mixed else run[1] or "Profile", {"Model": names[run]}, cells))
        title = f"{row['skill']}: {_SKILLS[row['skill']]}"
        marks.append(percent_mark(title, names[run], "", [*score, row["chance"]], percent(score.value)))
    best_first = whole.groupby(["model", "setup"])["score"].mean().sort_values(ascending=False, kind="stable")
    rows = dict.fromkeys(names[run] for run in best_first.index)
    chart = Chart("dots", marks, "Score (%)", {"": _LOOKS[""]}, rows, reference_label="chance")
    cautioned = [f"Caution, {names[run]}: {text}" for run, own in profiles.cautions.items() for text in own]
    return Section(
        "Where each model breaks",
        "Four skills, each tested alone with one call an item, with 95% intervals. A score is no skill at "
        "all if it is near its chance level.",
        table_of(figures.to_dict("records"), shown, order=map(str.capitalize, _SKILLS), prose=["Cautions"]),
        [chart],
        cautions=cautioned,
        of_table="The CSV file has the easy and the hard items apart.",
    )


def _lead(contrast: Contrast | None) -> tuple[dict[str, float], dict[str, str]]:
    """A run's lead over the next, for the CSV file and for the page."""
    if contrast is None:
        return dict.fromkeys(("lead", "lead_low", "lead_high", "p_holm"), nan), {}
    compared, star = contrast.comparison, "*" * contrast.is_significant
    ratio = None if compared.pairs else compared.ratio
    cell = estimate_lines(ratio, star) if ratio else with_interval(compared.difference, star, sign="+")
    columns = estimate_columns("lead", ratio or compared.difference, prefix="lead_")
    return columns | {"p_holm": contrast.holm_p}, {"Lead": cell, "Holm p": p_value(contrast.holm_p)}
