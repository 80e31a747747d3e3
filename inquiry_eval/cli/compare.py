"""The command `inquiry compare`. The report's modules are slow to load, so each function imports its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from inquiry_eval.errors import InquiryError

if TYPE_CHECKING:
    from inquiry_eval.report.data.results import Condition
    from inquiry_eval.report.stats.comparison import Comparison, Pair


@click.command("compare")
@click.argument("a")
@click.argument("b")
def command(a: str, b: str) -> None:
    """Compare two runs, equation by equation, and on a ladder by their horizons.

    A and B are each a log, or a folder that holds one run or repeats of it. The difference is B minus A, and
    the ratio is B over A.
    """
    from inquiry_eval.report.stats.caveats import caveats
    from inquiry_eval.report.stats.comparison import Comparison, one_condition
    from inquiry_eval.report.text import one_line

    (first, first_notes), (second, second_notes) = one_condition(a), one_condition(b)
    comparison = Comparison(first, second)
    for note in dict.fromkeys(first_notes + second_notes):
        click.echo(f"Note: {note}", err=True)
    warnings = [*comparison.confounds.values(), *comparison.left_out.values()]
    warnings += [
        f"{side}: {text}" for side, run in (("A", first), ("B", second)) for text in caveats(run).values()
    ]
    for warning in warnings:
        click.echo(f"Warning: {one_line(warning)}", err=True)
    if comparison.p_value is None:
        raise InquiryError("No equation is scored in both runs, so there is nothing to compare.")
    click.echo("\n".join([*_differences(first, second), *_horizons(comparison), *_paired(comparison)]))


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
    from inquiry_eval.report.text import counted, estimate_in_words, horizon_in_words, p_value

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
    from inquiry_eval.report.text import counted, interval, p_value, percent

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
