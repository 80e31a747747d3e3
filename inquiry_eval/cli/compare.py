"""`inquiry compare`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from inquiry_eval.errors import InquiryError

if TYPE_CHECKING:
    from inquiry_eval.report.comparison import Comparison


@click.command("compare")
@click.argument("a")
@click.argument("b")
def command(a: str, b: str) -> None:
    """Compare two runs, equation by equation.

    A and B are each a log, or a folder that holds one run or repeats of it. The difference is B minus A.
    """
    from inquiry_eval.report.comparison import compare, one_condition
    from inquiry_eval.report.text import one_line

    (first, first_notes), (second, second_notes) = one_condition(a), one_condition(b)
    comparison = compare(first, second)
    for note in dict.fromkeys(first_notes + second_notes):
        click.echo(f"Note: {note}", err=True)
    for warning in comparison.warnings.values():
        click.echo(f"Warning: {one_line(warning)}", err=True)
    if not comparison.pairs:
        raise InquiryError("No equation is scored in both runs, so there is nothing to compare.")
    click.echo("\n".join(_lines(comparison)))


def _lines(comparison: Comparison) -> Iterator[str]:
    from inquiry_eval.report.text import counted, interval, one_line, p_value, percent

    yield f"A: {comparison.first.name}"
    yield f"B: {comparison.second.name}"
    first, second = comparison.first.setup.everything, comparison.second.setup.everything
    differing = [name for name in first | second if first.get(name) != second.get(name) and name != "label"]
    # A fingerprint follows from the guide and the settings, so it is news only where those agree.
    if {"guide", "shots", *comparison.first.setup.task, *comparison.second.setup.task} & set(differing):
        differing = [name for name in differing if name != "fingerprint"]
    for name in differing:
        yield "  " + one_line(f"{name}: {first.get(name, 'default')} -> {second.get(name, 'default')}")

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
        for pair in pairs:
            attempts = len(pair.first)
            tally = f"  ({sum(pair.first):.0f} -> {sum(pair.second):.0f} of {attempts} attempts)"
            yield f"  {one_line(pair.sample_id)}  {one_line(pair.equation)}{tally * (attempts > 1)}"
