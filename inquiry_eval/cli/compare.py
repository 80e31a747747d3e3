"""The command `inquiry compare`. The report's modules are slow to load, so each function imports its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from inquiry_eval.errors import InquiryError, counted

if TYPE_CHECKING:
    from inquiry_eval.report.data.results import Condition, Results
    from inquiry_eval.report.stats.comparison import Comparison, Pair


@click.command("compare")
@click.argument("logs", nargs=-1, required=True)
def command(logs: tuple[str, ...]) -> None:
    """Rank the runs in LOGS, and say which gaps are real. Each is a log, or a folder such as a study's.

    Two that hold one run each, A and B, are compared equation by equation, and on a ladder by their horizons.
    The difference is B minus A, and the ratio is B over A.
    """
    from inquiry_eval.report.data.results import read_results

    sides = [read_results(one, with_profiles=True) for one in logs] if len(logs) == 2 else []
    is_pair = bool(sides) and all(len(one.conditions) == 1 and not one.profiles for one in sides)
    read = sides if is_pair else [read_results(logs, with_profiles=True)]
    for note in dict.fromkeys(note for one in read for note in one.notes):
        click.echo(f"Note: {note}", err=True)
    lines = _pair(*(one.conditions[0] for one in read)) if is_pair else _rankings(read[0], len(logs))
    click.echo("\n".join(lines).strip("\n"))


def _rankings(results: Results, arguments: int) -> Iterator[str]:
    from inquiry_eval.cli.summary import profile_lines
    from inquiry_eval.report.stats.caveats import caveats
    from inquiry_eval.report.stats.ranking import figure_in_words, leaderboards, role_of, runs_side_by_side
    from inquiry_eval.report.text import in_words

    runs = results.conditions
    if len(runs) < 2 and not results.profiles:
        raise InquiryError(
            "These logs hold only one run, so there is nothing to compare. Try inquiry summary."
        )
    boards = leaderboards(runs)
    # Runs that were named one by one are all wanted, even one that shares no setting.
    if not boards or (arguments >= len(runs) > sum(len(board.names) for board in boards)):
        boards = runs_side_by_side(runs)
    for board in boards:
        yield f"\n{board.title}: {board.basis}, with 95% intervals"
        width = max((len(board.names[one]) for one in board.ranking.figures), default=0)
        for place, (one, figure) in enumerate(board.ranking.figures.items(), 1):
            role = f"  ({role_of(one)})" if role_of(one) else ""
            yield f"{place:>3}  {board.names[one]:<{width}}  {figure_in_words(figure)}{role}{_marks(one)}"
        yield board.verdict
        if confounds := {what for one in board.contrasts.values() for what in one.comparison.confounds}:
            yield f"Some of these runs also differ in {in_words(sorted(confounds))}."
    for one in runs:
        if not any(one in board.names for board in boards) and len(one.scored):
            click.echo(f"Note: no other model shares the setting of {one.name}.", err=True)
        for text in caveats(one).values():
            click.echo(f"Warning: {one.name}: {text}", err=True)
    if results.profiles:
        yield from ("", *profile_lines(results.profiles))


def _pair(first: Condition, second: Condition) -> list[str]:
    from inquiry_eval.report.stats.caveats import caveats
    from inquiry_eval.report.stats.comparison import Comparison
    from inquiry_eval.report.text import one_line

    comparison = Comparison(first, second)
    warnings = [*comparison.confounds.values(), *comparison.left_out.values()]
    warnings += [
        f"{side}: {text}" for side, run in (("A", first), ("B", second)) for text in caveats(run).values()
    ]
    for warning in warnings:
        click.echo(f"Warning: {one_line(warning)}", err=True)
    if comparison.p_value is None:
        raise InquiryError("No equation is scored in both runs, so there is nothing to compare.")
    return [*_differences(first, second), *_horizons(comparison), *_paired(comparison)]


def _differences(first: Condition, second: Condition) -> Iterator[str]:
    from inquiry_eval.report.text import one_line

    yield f"A: {first.name}"
    yield f"B: {second.name}"
    ours, theirs = first.identity.everything, second.identity.everything
    differing = [name for name in ours | theirs if ours.get(name) != theirs.get(name) and name != "label"]
    # A fingerprint follows from the guide and the settings, so it is news only where those agree.
    if {"guide", "shots", *first.identity.task, *second.identity.task} & set(differing):
        differing = [name for name in differing if name != "fingerprint"]
    for name in differing:
        yield "  " + one_line(f"{name}: {ours.get(name, 'default')} -> {theirs.get(name, 'default')}")


def _marks(run: Condition) -> str:
    """Names the run's caveats beside its figure, for a reader who has only the standard output."""
    from inquiry_eval.report.stats.caveats import caveats

    return f"  (caution: {', '.join(found)})" if (found := caveats(run)) else ""


def _horizons(comparison: Comparison) -> Iterator[str]:
    from inquiry_eval.report.text import estimate_in_words, horizon_in_words, p_value

    if comparison.ratio is None:
        return
    yield "\nHorizon, the level solved half of the time, with 95% intervals"
    for side, run in (("A", comparison.first), ("B", comparison.second)):
        assert run.horizon
        equations = counted(len(run.equations), "equation")
        yield f"  {side}      {horizon_in_words(run.horizon)}, from {equations}{_marks(run)}"
    yield f"  B / A  {estimate_in_words(comparison.ratio)}"
    if not comparison.pairs:
        yield f"Likelihood-ratio test: p = {p_value(comparison.p_value or 0)}"


def _paired(comparison: Comparison) -> Iterator[str]:
    from inquiry_eval.report.text import interval, p_value, percent

    if not comparison.pairs:
        return
    structures = counted(len(set(comparison.structures)), "structure")
    yield f"\n{counted(len(comparison.pairs), 'paired equation')} of {structures}, with 95% intervals"
    for side, run, accuracy in zip(
        "AB", (comparison.first, comparison.second), comparison.accuracies, strict=True
    ):
        yield f"  {side}     {percent(accuracy.value):>6}%        {interval(accuracy)}{_marks(run)}"
    change = comparison.difference
    yield f"  B - A {percent(change.value, '+'):>6} points  {interval(change, '+')}"
    gained, lost = comparison.gained, comparison.lost
    p = p_value(comparison.p_value or 0)
    test = "t-test by structure and person" if comparison.people else "Exact test by structure"
    yield f"{test}: {len(gained)} gained, {len(lost)} lost, p = {p}"
    for title, pairs in (("Gained by B", gained), ("Lost by B", lost)):
        if pairs:
            yield f"\n{title}"
            yield from map(_changed_sides, pairs)


def _changed_sides(pair: Pair) -> str:
    from inquiry_eval.report.text import one_line

    line = f"  {one_line(pair.sample_id)}  {one_line(pair.equation)}"
    if len(pair.first) != len(pair.second):
        before, after = (f"{sum(side):.0f} of {len(side)}" for side in (pair.first, pair.second))
        return f"{line}  ({before} -> {after})"
    if len(pair.first) == 1:
        return line
    return f"{line}  ({sum(pair.first):.0f} -> {sum(pair.second):.0f} of {len(pair.first)} attempts)"
