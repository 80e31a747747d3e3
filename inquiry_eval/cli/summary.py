"""The command `inquiry summary`. Inspect's own panel prints every metric, and this prints the main ones."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import click

from inquiry_eval.errors import InquiryError

if TYPE_CHECKING:
    from inquiry_eval.report.data.profiles import Profiles
    from inquiry_eval.report.data.results import Condition

_MEANINGS = {
    "experiments": (".1f", "in an episode, on average"),
    "bits_ratio": (".0%", "of what the best experiments would have revealed"),
    "claims_true": (".0%", "of its checkable claims agreed with the observations"),
}


@click.command("summary")
@click.argument("log", default="logs", envvar="INSPECT_LOG_DIR")
def command(log: str) -> None:
    """Print the few figures that matter from LOG, or from the newest log in that folder.

    If the newest is of a person at inquiry serve, the figures are those of the whole cohort.
    """
    from inspect_ai.log import list_eval_logs, read_eval_log

    from inquiry_eval.inspect_ext.logs import LOG_SUFFIXES, one_log
    from inquiry_eval.report.data.results import read_results

    newest_first = []
    if not log.endswith(LOG_SUFFIXES):
        newest_first = list_eval_logs(log)
        if not newest_first:
            raise InquiryError(f"{log} holds no logs.")
        log = newest_first[0].name
    header = read_eval_log(one_log(log, or_profile=True), header_only=True)
    others = (
        read_eval_log(one, header_only=True)
        for one in newest_first[1:]
        if header.eval.model.startswith("human/")
    )
    cohort = [log, *(one.location for one in others if one.eval.run_id == header.eval.run_id)]
    results = read_results(cohort, with_profiles=True)
    lines = profile_lines(results.profiles) if results.profiles else chain(*map(_lines, results.conditions))
    click.echo("\n".join([*lines, *(f"Note: {note}" for note in results.notes)]))


def profile_lines(profiles: Profiles) -> Iterator[str]:
    from inquiry_eval.report.text import number

    for (model, setup), cautions in profiles.cautions.items():
        every = profiles.figures.set_index("difficulty")
        figures = every[(every["model"] == model) & (every["setup"] == setup)]
        items = figures["items"][figures.index == "all"].sum()
        yield f"inquiry_eval/profile, {', '.join(filter(None, [model, setup]))}: {items} items scored"
        yield f"  {'':<9}{'score':>5}{'95% interval':>15}{'chance':>8}{'easy':>7}{'hard':>7}"
        for skill, rows in figures.groupby("skill", sort=False):
            whole = rows.loc["all"]
            parts = "".join(f"{number(rows.score.get(one, math.nan), '.2f'):>7}" for one in ("easy", "hard"))
            interval = f"{whole.low:.2f} to {whole.high:.2f}"
            yield f"  {skill:<9}{whole.score:>5.2f}{interval:>15}{whole.chance:>8.2f}{parts}"
        yield from (f"Caution: {text}" for text in cautions)


def _lines(run: Condition) -> Iterator[str]:
    from inquiry_eval.report.stats.caveats import caveats
    from inquiry_eval.report.text import one_line

    spec = run.logs[0].header.eval
    yield one_line(f"{spec.task}, {spec.model}: {len(run.scored)} of {len(run.episodes)} episodes scored")
    yield from (f"  {name:<12}{figure:>11}  {meaning}" for name, figure, meaning in _figures(run))
    yield from (f"Caution: {text}" for text in caveats(run).values())


def _figures(run: Condition) -> Iterator[tuple[str, str, str]]:
    """Each figure's name, its value, and what it means."""
    from inspect_ai.log import headline_metric

    from inquiry_eval.report.stats.causes import FAILURES, commonest_causes
    from inquiry_eval.report.text import estimate_lines, percent

    # The episodes give the rest, but not a figure under another reducer, nor any if none were logged.
    headline = headline_metric(run.logs[0].header)
    if headline and (headline.score.reducer not in (None, "mean") or not len(run.scored)):
        reducer = f", under {headline.score.reducer}" if headline.score.reducer else ""
        yield headline.name, f"{headline.metric.value:.2f}", f"is the log's own figure{reducer}"
    if run.horizon:
        level, _, ends = estimate_lines(run.horizon).partition("\n")
        ends = f" (95% interval {ends.strip('[]').replace(',', ' to')})" if ends else ""
        edge = f"; it solved {run.horizon.edge}" if run.horizon.edge else ""
        yield "horizon", level, f"is the level that it solves half of the time{ends}{edge}"
    # An adaptive run's other figures would average over levels that it chose.
    if len(run.scored) and not run.is_adaptive:
        value, low, high = map(percent, run.accuracy)
        yield "accuracy", f"{value}%", f"of the equations were found exactly (95% interval {low} to {high})"
        for key, (form, meaning) in _MEANINGS.items():
            if run.has(key):
                yield key, format(run.equations[key].mean(), form), meaning
    causes, most, failed = commonest_causes([run])
    for cause in causes[:1]:
        yield "main failure", f"{most} of {failed}", FAILURES[cause]
