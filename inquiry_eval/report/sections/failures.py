"""Why episodes failed, and how fast the candidates fell."""

from collections.abc import Sequence
from math import nan

import numpy as np
import pandas as pd

from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.charts import Chart, Mark
from inquiry_eval.report.render.looks import cause_look
from inquiry_eval.report.render.tables import table_of
from inquiry_eval.report.sections.section import (
    Section,
    columns_of,
    dagger,
    guide_rows,
    guide_series,
    line,
    panel,
    percent_mark,
)
from inquiry_eval.report.stats.causes import FAILURES, REASONS
from inquiry_eval.report.text import lines, percent, title_of

_SHOWN_OBSERVATIONS = (0, 1, 2, 3, 5, 10, 20)


def outcomes(conditions: Sequence[Condition]) -> Section | None:
    if not (shares := {one: _outcome_shares(one) for one in conditions if one.has("diagnosis")}):
        return None
    causes = [cause for cause in FAILURES if any(own[cause] > 0 for own in shares.values())]
    kinds = ["solved", *causes]
    data, shown, marks = [], [], []
    for one, own in shares.items():
        data.append(columns_of(one) | {"episodes": int(one.scored["diagnosis"].count())} | own)
        cells = {title_of(kind): percent(own[kind]) for kind in kinds}
        cells["Solved"] += dagger(one)
        for reason in REASONS:
            if share := own[f"no_answer_{reason}"]:
                cells["No answer"] = lines(cells["No answer"], f"{title_of(reason).lower()} {percent(share)}")
        shown.append(line(one, cells))
        marks += [
            percent_mark(panel(one), one.name.variant, title_of(kind), [own[kind]])
            for kind in kinds
            if own[kind] > 0
        ]
    meanings = [f"{title_of(cause)}: {FAILURES[cause]}." for cause in causes]
    meanings += [
        f"{title_of(reason)}: {meaning}."
        for reason, meaning in REASONS.items()
        if any(own[f"no_answer_{reason}"] for own in shares.values())
    ]
    series = {title_of(kind): cause_look(kind) for kind in kinds}
    return Section(
        "Why episodes failed",
        " ".join(["Percent of episodes with each outcome, every equation weighing the same.", *meanings]),
        table_of(data, shown),
        [Chart("bars", marks, "Episodes (%)", series, guide_rows(shares))],
    )


def candidates(conditions: Sequence[Condition]) -> Section | None:
    if not (curves := {one: _candidate_curve(one) for one in conditions if one.has("candidates")}):
        return None
    data, shown, marks = [], [], []
    for one, curve in curves.items():
        data += [columns_of(one) | {"observations": at, "candidates": left} for at, left in enumerate(curve)]
        cells = {f"After {seen}": f"{curve[seen]:,.1f}" for seen in _SHOWN_OBSERVATIONS if seen < len(curve)}
        shown.append(line(one, cells | {"At the end": f"{curve[-1]:,.1f}{dagger(one)}"}))
        title, variant = panel(one), one.name.variant
        marks += [Mark(title, seen, variant, left) for seen, left in enumerate(curve)]
    series = guide_series(curves)
    return Section(
        "Candidates left against observations made",
        "The family is the set of equations from which the truth was drawn, and a candidate is a member that "
        "fits every observation so far. These are geometric means. An episode that has ended keeps its last "
        "count. The model was not told the family.",
        table_of(data, shown, order=[f"After {seen}" for seen in _SHOWN_OBSERVATIONS]),
        [Chart("lines", marks, "Candidates left", series, place_label="Observations", scale="log")],
    )


def _outcome_shares(condition: Condition) -> dict[str, float]:
    episodes = _having(condition, "diagnosis", "reason")
    weights = _weights(episodes)
    found, reasons = episodes["diagnosis"].to_numpy(), episodes["reason"].to_numpy()
    shares = {kind: float(np.average(found == kind, weights=weights)) for kind in ("solved", *FAILURES)}
    shares |= {f"no_answer_{why}": float(np.average(reasons == why, weights=weights)) for why in REASONS}
    if not condition.has("underdetermined"):
        shares |= {"underdetermined": nan, "outside_family": nan}
    return shares


def _candidate_curve(condition: Condition) -> list[float]:
    episodes = _having(condition, "candidates")
    counts = episodes["candidates"].tolist()
    longest = max(map(len, counts))
    padded = np.array([own + own[-1:] * (longest - len(own)) for own in counts], float)
    return [float(x) for x in np.exp2(np.average(np.log2(padded), axis=0, weights=_weights(episodes)))]


def _having(condition: Condition, column: str, *others: str) -> pd.DataFrame:
    return condition.scored[["equation_id", column, *others]].dropna(subset=column)


def _weights(episodes: pd.DataFrame) -> np.ndarray:
    """A weight for each episode, such that every equation weighs the same however often it was tried."""
    equation = pd.factorize(episodes["equation_id"])[0]
    return np.asarray(1 / np.bincount(equation)[equation])
