"""`inquiry compare`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from inquiry_eval.errors import InquiryError

if TYPE_CHECKING:
    from inquiry_eval.analysis.horizon import Horizon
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
    from inquiry_eval.report.render.text import one_line
    from inquiry_eval.report.stats.comparison import cautions, compare, one_condition

    (first, first_notes), (second, second_notes) = one_condition(a), one_condition(b)
    comparison = compare(first, second)
    # An adaptive run chooses its equations by its results, so those that it shares are no fair sample.
    is_adaptive = first.is_adaptive or second.is_adaptive
    for note in dict.fromkeys(first_notes + second_notes):
        click.echo(f"Note: {note}", err=True)
    for warning in (cautions(first, second) if is_adaptive else comparison.warnings).values():
        click.echo(f"Warning: {one_line(warning)}", err=True)

    results: list[str] = []
    if first.horizon and second.horizon:
        results += _horizons(first.horizon, second.horizon)
    if comparison.pairs and not is_adaptive:
        results += _paired(comparison)
    if not results:
        raise InquiryError("No equation is scored in both runs, so there is nothing to compare.")
    click.echo("\n".join([*_differences(first, second), *results]))


def _differences(first: Condition, second: Condition) -> Iterator[str]:
    from inquiry_eval.report.render.text import one_line

    yield f"A: {first.name}"
    yield f"B: {second.name}"
    ours, theirs = first.setup.everything, second.setup.everything
    differing = [name for name in ours | theirs if ours.get(name) != theirs.get(name) and name != "label"]
    # A fingerprint follows from the guide and the settings, so it is news only where those agree.
    if {"guide", "shots", *first.setup.task, *second.setup.task} & set(differing):
        differing = [name for name in differing if name != "fingerprint"]
    for name in differing:
        yield "  " + one_line(f"{name}: {ours.get(name, 'default')} -> {theirs.get(name, 'default')}")


def _horizons(first: Horizon, second: Horizon) -> Iterator[str]:
    from inquiry_eval.analysis.horizon import horizon_ratio
    from inquiry_eval.report.render.text import counted, estimate_in_words

    yield "\nHorizon, the level solved half of the time, with 95% intervals"
    for side, horizon in (("A", first), ("B", second)):
        yield f"  {side}      {estimate_in_words(horizon)}, from {counted(horizon.equations, 'equation')}"
    yield f"  B / A  {estimate_in_words(horizon_ratio(second, first))}"


def _paired(comparison: Comparison) -> Iterator[str]:
    from inquiry_eval.report.render.text import counted, interval, p_value, percent

    structures = counted(len(set(comparison.structures)), "structure")
    yield f"\n{counted(len(comparison.pairs), 'paired equation')} of {structures}, with 95% intervals"
    for side, accuracy in zip("AB", comparison.accuracies, strict=True):
        yield f"  {side}     {percent(accuracy.value):>6}%        {interval(accuracy)}"
    change = comparison.difference
    yield f"  B - A {percent(change.value, '+'):>6} points  {interval(change, '+')}"
    gained, lost = comparison.gained, comparison.lost
    yield f"Exact McNemar test: {len(gained)} gained, {len(lost)} lost, p = {p_value(comparison.p_value)}"
    for title, pairs in (("Gained by B", gained), ("Lost by B", lost)):
        if pairs:
            yield f"\n{title}"
            yield from map(_changed_sides, pairs)


def _changed_sides(pair: Pair) -> str:
    from inquiry_eval.report.render.text import one_line

    line = f"  {one_line(pair.sample_id)}  {one_line(pair.equation)}"
    if len(pair.first) == 1:
        return line
    return f"{line}  ({sum(pair.first):.0f} -> {sum(pair.second):.0f} of {len(pair.first)} attempts)"
