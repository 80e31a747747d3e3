"""Why episodes failed, how fast the candidates fell, and what a solved equation cost."""

from collections.abc import Sequence
from math import isnan, nan

import numpy as np
import pandas as pd

from inquiry_eval.report.charts import Chart, Mark
from inquiry_eval.report.results import Condition, in_order
from inquiry_eval.report.sections.section import Section, examples, labels, panel, percent_mark
from inquiry_eval.report.tables import table_of
from inquiry_eval.report.text import MISSING, number, percent

FAILURES = {
    "no_answer": "nothing readable was finished",
    "abandoned": "it stated the true equation, then finished with another",
    "contradicts_data": "one of its own observations refutes its answer",
    "underdetermined": "its answer fits, but its experiments had not singled out the truth",
    "outside_family": "its answer fits, though its experiments had singled out the truth within the family",
    "fits_data": "its answer fits, and there is no family of equations to say more",
}
_REASONS = ("format", "cut_off", "limit")
_SHOWN_OBSERVATIONS = (0, 1, 2, 3, 4, 5, 7, 10, 15, 20, 30)


def outcomes(conditions: Sequence[Condition]) -> Section | None:
    if not (shares := {one: _outcome_shares(one) for one in conditions if one.has("diagnosis")}):
        return None
    kinds = ["solved", *(kind for kind in FAILURES if any(own[kind] > 0 for own in shares.values()))]
    words = {kind: kind.replace("_", " ") for kind in kinds}
    data, shown, marks = [], [], []
    for one, own in shares.items():
        data.append(one.name.columns | {"episodes": int(one.scored["diagnosis"].count())} | own)
        cells = {words[kind].capitalize(): percent(own[kind]) for kind in kinds}
        cells["Solved"] += "†" * bool(one.unscored)
        for reason in _REASONS:
            if share := own[f"no_answer_{reason}"]:
                cells["No answer"] += f"\n{reason.replace('_', ' ')} {percent(share)}"
        shown.append((labels(one), cells))
        marks += [percent_mark(panel(one), one.name.guide, words[k], [own[k]]) for k in kinds if own[k] > 0]
    meanings = "".join(f" {words[kind].capitalize()}: {FAILURES[kind]}." for kind in kinds[1:])
    guides = in_order(one.name.guide for one in shares)
    return Section(
        "Why episodes failed",
        f"Percent of episodes with each outcome, every equation weighing the same.{meanings}",
        table_of(data, shown),
        Chart("bars", marks, "Episodes (%)", list(words.values()), guides),
    )


def candidates(conditions: Sequence[Condition]) -> Section | None:
    if not (curves := {one: _candidate_curve(one) for one in conditions if one.has("candidates")}):
        return None
    columns = [seen for seen in _SHOWN_OBSERVATIONS if seen < max(map(len, curves.values()))]
    data, shown, marks = [], [], []
    for one, curve in curves.items():
        data += [one.name.columns | {"observations": at, "candidates": left} for at, left in enumerate(curve)]
        cells = {str(seen): f"{curve[seen]:,.1f}" if seen < len(curve) else MISSING for seen in columns}
        shown.append((labels(one), cells | {"At the end": f"{curve[-1]:,.1f}{'†' * bool(one.unscored)}"}))
        marks += [Mark(panel(one), seen, one.name.guide, left) for seen, left in enumerate(curve)]
    guides = in_order(one.name.guide for one in curves)
    return Section(
        "Candidates left against observations made",
        "The geometric mean of the number of equations in the family that still fit, after each number of "
        "observations. An episode that has ended keeps its last count. The model was not told the family.",
        table_of(data, shown),
        Chart("lines", marks, "Candidates left", guides, place_label="Observations made", scale="log"),
    )


def tokens(conditions: Sequence[Condition]) -> Section | None:
    data, shown, marks = [], [], []
    counted = [one for one in conditions if one.has("input_tokens")]
    for one in counted:
        episodes = one.scored.loc[one.scored["input_tokens"].notna()]
        read, written, solved = (
            float(episodes[c].sum()) for c in ("input_tokens", "output_tokens", "correct")
        )
        figures = {
            "input_per_episode": read / len(episodes),
            "output_per_episode": written / len(episodes),
            "solved_episodes": int(solved),
            "tokens_per_solved": (read + written) / solved if solved else nan,
        }
        data.append(one.name.columns | figures)
        cells = {
            name.replace("_", " ").capitalize(): number(value, ",.0f") for name, value in figures.items()
        }
        cells["Solved episodes"] += "†" * bool(one.unscored)
        shown.append((labels(one), cells))
        if not isnan(cost := figures["tokens_per_solved"]):
            marks.append(Mark(panel(one, False), one.name.guide, examples(one.name.shots), cost))
    if not counted:
        return None
    series = [examples(shots) for shots in sorted({one.name.shots for one in counted})]
    guides = in_order(one.name.guide for one in counted)
    return Section(
        "Tokens for each solved equation",
        "The tokens of all scored episodes, solved or not, over the number solved. Cached input is counted, "
        "and a judge's tokens are not. Where nothing was solved there is no figure.",
        table_of(data, shown),
        Chart("dots", marks, "Tokens for each solved equation", series, guides, scale="count")
        if marks
        else None,
    )


def _outcome_shares(condition: Condition) -> dict[str, float]:
    episodes = condition.scored.loc[
        condition.scored["diagnosis"].notna(), ["sample_id", "diagnosis", "reason"]
    ]
    weights, found, reasons = (
        _weights(episodes),
        episodes["diagnosis"].to_numpy(),
        episodes["reason"].to_numpy(),
    )
    shares = {kind: float(np.average(found == kind, weights=weights)) for kind in ("solved", *FAILURES)}
    shares |= {f"no_answer_{why}": float(np.average(reasons == why, weights=weights)) for why in _REASONS}
    if not condition.has("underdetermined"):
        shares |= {"underdetermined": nan, "outside_family": nan}
    return shares


def _candidate_curve(condition: Condition) -> list[float]:
    episodes = condition.scored.loc[condition.scored["candidates"].notna(), ["sample_id", "candidates"]]
    counts = episodes["candidates"].tolist()
    longest = max(map(len, counts))
    padded = np.array([own + own[-1:] * (longest - len(own)) for own in counts], float)
    return [float(x) for x in np.exp2(np.average(np.log2(padded), axis=0, weights=_weights(episodes)))]


def _weights(episodes: pd.DataFrame) -> list[float]:
    """An equation weighs the same however often it was tried."""
    attempts = episodes["sample_id"].value_counts().to_dict()
    return [1 / attempts[name] for name in episodes["sample_id"].tolist()]
