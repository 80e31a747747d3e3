"""Says what, other than inquiry, decides a run's figure. `summary`, `compare` and the report show this."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from inquiry_eval.analysis.horizon import by_equation, fit_horizon
from inquiry_eval.errors import counted
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.text import estimate_in_words, in_words, percent


def caveats(run: Condition) -> dict[str, str]:
    """Sentences about one run, each under a few words that stand for it in a table."""
    found = {}
    if run.limits:
        found["limits"] = (
            f"{run.limits.total():,} of {counted(len(run.scored), 'episode')} failed at a limit "
            f"({limits_in_words(run)}), so the limits decide the figure as well as inquiry. Had those been "
            f"solved, it would be {figure_without_limits(run)}."
        )
    if run.unscored:
        found["episodes missing"] = f"Left out, and not counted as wrong: {without_score([run])}."
        if ends := open_range(run):
            found["episodes missing"] += (
                f" If all were wrong the figure would be {ends[0]}; if right, {ends[1]}."
            )
    if run.horizon and not run.horizon.fits:
        found["poor fit"] = "The curve does not fit the shares solved, so read those and not the horizon."
    if run.has("empty_advice") and (empty := int(run.scored["empty_advice"].sum())):
        found["empty advice"] = f"A tutor returned nothing {counted(empty, 'time')}, so that help is missing."
    return found


def limits_in_words(run: Condition) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in run.limits.most_common())


def figure_without_limits(run: Condition) -> str:
    """The run's figure if every episode that failed at a limit had been solved."""
    return _figure(run, run.scored, run.scored["deciding_limit"].notna())


def open_range(run: Condition) -> tuple[str, str] | None:
    """The run's figure if every episode with no score was wrong, and if every one was right."""
    episodes = run.episodes
    if run.is_adaptive:  # an episode that it never began has no level
        episodes = episodes[episodes["level"].notna()]
    unscored = episodes["status"] != "scored"
    if not unscored.any():
        return None
    return _figure(run, episodes, unscored & False), _figure(run, episodes, unscored)


def _figure(run: Condition, episodes: pd.DataFrame, chosen: pd.Series) -> str:
    """The accuracy, the horizon or both, with the chosen episodes solved and other unscored ones failed."""
    correct = episodes["correct"].fillna(0).mask(chosen, 1)
    figures = []
    if not run.is_adaptive:
        figures.append(f"{percent(correct.groupby(run.equation_ids(episodes)).mean().mean())}%")
    if episodes["level"].notna().all():
        attempts = zip(episodes["equation_key"], map(int, episodes["level"]), correct, strict=True)
        horizon = fit_horizon(by_equation(attempts))
        figures.append(f"a horizon {'of ' if horizon.value else ''}{estimate_in_words(horizon)}")
    return ", with ".join(figures)


def without_score(runs: Sequence[Condition]) -> str:
    """Counts the episodes with no score, as in `2 errored episodes (cause: …) and 1 unfinished episode`."""
    counts = sum((Counter(one.counts) for one in runs), Counter[str]())
    parts = {word: counted(count, f"{word} episode") for word, count in counts.items() if word != "scored"}
    if errors := sum((one.errors for one in runs), Counter[str]()):
        cause, count = errors.most_common(1)[0]
        parts["errored"] += f" (cause: {cause})" if len(errors) == 1 else f" (cause of {count}: {cause})"
    return in_words(parts.values())
