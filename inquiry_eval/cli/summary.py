"""The command `inquiry summary`. Inspect's own panel prints every metric, and this prints the main ones."""

import math
from collections.abc import Iterator

import click

from inquiry_eval.errors import InquiryError


@click.command("summary")
@click.argument("log", default="logs", envvar="INSPECT_LOG_DIR")
def command(log: str) -> None:
    """Print the few figures that matter from LOG, or from the newest log in that folder.

    If the newest is of a person at inquiry serve, the figures are those of the whole cohort.
    """
    from inspect_ai.log import list_eval_logs, read_eval_log

    from inquiry_eval.inspect_ext.logs import LOG_SUFFIXES, is_profile, one_log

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
    click.echo("\n".join(_profile_lines(log) if is_profile(header) else _lines(cohort)))


def _profile_lines(log: str) -> Iterator[str]:
    from inquiry_eval.report.data.profiles import read_profiles
    from inquiry_eval.report.text import number

    profile = read_profiles(log)
    for (model, _), cautions in profile.cautions.items():
        yield f"inquiry_eval/profile, {model}: {len(profile.items)} items scored"
        yield f"  {'':<9}{'score':>5}{'95% interval':>15}{'chance':>8}{'easy':>7}{'hard':>7}"
        for skill, rows in profile.figures.set_index("difficulty").groupby("skill", sort=False):
            whole = rows.loc["all"]
            parts = "".join(f"{number(rows.score.get(one, math.nan), '.2f'):>7}" for one in ("easy", "hard"))
            interval = f"{whole.low:.2f} to {whole.high:.2f}"
            yield f"  {skill:<9}{whole.score:>5.2f}{interval:>15}{whole.chance:>8.2f}{parts}"
        yield from (f"Caution: {text}" for text in cautions)
    yield from (f"Note: {note}" for note in profile.notes)


def _lines(logs: list[str]) -> Iterator[str]:
    from inspect_ai.log import headline_metric

    from inquiry_eval.analysis.diagnosis import OUTCOMES
    from inquiry_eval.inspect_ext.scoring.scorers import OVERVIEW_KEYS
    from inquiry_eval.report.stats.caveats import caveats
    from inquiry_eval.report.stats.comparison import one_condition
    from inquiry_eval.report.text import horizon_in_words, one_line

    run, notes = one_condition(logs)
    header = run.logs[0].header
    spec, headline = header.eval, headline_metric(header)
    yield one_line(f"{spec.task}, {spec.model}: {len(run.scored)} of {len(run.episodes)} episodes scored")
    # The episodes give the rest, but not a figure under another reducer, nor any if none were logged.
    if headline and (headline.score.reducer not in (None, "mean") or not len(run.scored)):
        name = " ".join(filter(None, [headline.name, headline.score.reducer]))
        yield f"  {name:<18}{headline.metric.value:>7.2f}"
    if run.horizon:
        yield f"  {'horizon':<18}{horizon_in_words(run.horizon)}"
        yield from (f"  {'':<18}{count}" for count in run.horizon.counts)
    # An adaptive run's other figures would average over levels that it chose.
    if len(run.scored) and not run.is_adaptive:
        yield f"  {'accuracy':<18}{run.accuracy.value:>7.2f}"
        yield f"  {'95% interval':<18}{run.accuracy.low:>7.2f} to {run.accuracy.high:.2f}"
        means = run.equations.mean(numeric_only=True)
        failures = [outcome for outcome in OUTCOMES if outcome != "solved" and means.get(outcome)]
        for key in (*failures, *OVERVIEW_KEYS):
            if not math.isnan(value := means.get(key, math.nan)):
                yield f"  {key:<18}{value:>7.2f}"
    yield from (f"Caution: {text}" for text in caveats(run).values())
    yield from (f"Note: {note}" for note in notes)
