"""What a study would take, and what it could show. Calls no model and writes nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table

from inquiry_eval.study.attempts import Attempt, best_attempt
from inquiry_eval.study.cells import Cell
from inquiry_eval.study.display import counted, plain
from inquiry_eval.study.ledger import folders_by_key
from inquiry_eval.study.power import ALPHA, DISCORDANT, POWER, smallest_difference
from inquiry_eval.study.runner import cells_of
from inquiry_eval.study.study_file import Price, Study
from inquiry_eval.study.summary import new_table, settings_that_vary
from inquiry_eval.study.workload import CHARACTERS_PER_TOKEN, Usage

_CASES = ("least", "whole budget", "most")


@dataclass(frozen=True)
class Estimate:
    """Of the episodes that a cell has yet to run."""

    cell: Cell
    episodes: int
    cases: tuple[Usage, ...]
    """As in `_CASES`."""


def estimates_for(study: Study, log_dir: Path, reply_tokens: int) -> list[Estimate]:
    folders = folders_by_key(log_dir)
    return [
        _estimate(cell, best_attempt(folders[cell.key]) if cell.key in folders else Attempt(), reply_tokens)
        for cell in cells_of(study, log_dir)
    ]


def print_plan(console: Console, study: Study, log_dir: Path, reply_tokens: int) -> None:
    estimates = estimates_for(study, log_dir, reply_tokens)
    cells = [estimate.cell for estimate in estimates]
    settings, common = settings_that_vary(cells)
    episodes, left = sum(cell.episodes for cell in cells), sum(one.episodes for one in estimates)
    size = f"{counted(len(cells), 'cell')}, {counted(episodes, 'episode')}"
    console.print(plain(f"{study.name}: {size}, {left:,} yet to run in {log_dir}", "bold"))
    if common:
        console.print(plain(f"In every cell: {common}"))
    table = new_table(["Model", "Guide", "Settings" * any(settings)], ["To run", "Calls"])
    for one, own in zip(estimates, settings, strict=True):
        names = map(plain, (one.cell.model.label, one.cell.variant.guide, own))
        calls = f"{one.cases[0].calls:,} to {one.cases[-1].calls:,}"
        table.add_row(*names, f"{one.episodes:,}/{one.cell.episodes:,}", calls)
    console.print(table)
    console.print(_totals(study, estimates))
    for note in (*_assumptions(study, reply_tokens), "", *_detectable(cells)):
        console.print(plain(note))


def _estimate(cell: Cell, attempt: Attempt, reply_tokens: int) -> Estimate:
    finished = Counter(name for name, epoch in attempt.finished if epoch <= cell.epochs)
    left = {name: cell.epochs - finished[name] for name in cell.equations}
    longest = cell.model.generation.get("max_tokens") or reply_tokens
    alike = Counter(dict.fromkeys(cell.variant.equations.values(), 0))
    for name, count in left.items():
        alike[cell.variant.equations[name]] += count
    cases = (
        _sum((one.shortest, count) for one, count in alike.items()),
        _sum(
            (one.whole_budget.with_replies_of(min(reply_tokens, longest)), count)
            for one, count in alike.items()
        ),
        _sum((one.longest.with_replies_of(longest), count) for one, count in alike.items()),
    )
    return Estimate(cell, sum(left.values()), cases)


def _sum(repeated: Iterable[tuple[Usage, int]]) -> Usage:
    parts = list(repeated)
    return Usage(*(sum(usage[field] * count for usage, count in parts) for field in range(3)))


def _price(study: Study, label: str, name: str) -> Price | None:
    return study.prices.get(label) or study.prices.get(name)


def _totals(study: Study, estimates: Sequence[Estimate]) -> Table:
    table = new_table(["Model", ""], ["Calls", "Tokens in", "Tokens out", "Cost"])
    rows: list[tuple[str, list[Usage], list[float] | None]] = []
    for model in study.models:
        own = [one for one in estimates if one.cell.model is model]
        cases = [_sum((one.cases[case], 1) for one in own) for case in range(len(_CASES))]
        price = _price(study, model.label, model.name)
        costs = price and [
            (u.input_tokens * price.input + u.output_tokens * price.output) / 1e6 for u in cases
        ]
        rows.append((model.label, cases, costs))
    if len(rows) > 1:
        priced = [costs for _, _, costs in rows if costs]
        everything = [_sum((cases[case], 1) for _, cases, _ in rows) for case in range(len(_CASES))]
        rows.append(("All", everything, [sum(costs) for costs in zip(*priced, strict=True)]))
    for label, cases, costs in rows:
        for place, (case, usage) in enumerate(zip(_CASES, cases, strict=True)):
            cost = f"{costs[place]:,.2f}" if costs else "-"
            tokens = map(_rounded, (usage.input_tokens, usage.output_tokens))
            table.add_row(plain("" if place else label), case, f"{usage.calls:,}", *tokens, cost)
    return table


def _rounded(number: int) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:,.1f}{unit}"
    return str(number)


def _assumptions(study: Study, reply_tokens: int) -> Iterable[str]:
    yield "least: terse, and right at the first chance."
    yield f"whole budget: every experiment is used, with replies of {reply_tokens} tokens (--reply-tokens)."
    yield "most: every episode reaches its cap on calls, with replies of max_tokens."
    yield f"A token is taken as {CHARACTERS_PER_TOKEN} characters. Cached input is priced in full."
    if unbounded := [model.label for model in study.models if "max_tokens" not in model.generation]:
        yield f"Without max_tokens, replies can be longer than `most` assumes: {', '.join(unbounded)}."
    if unpriced := [model.label for model in study.models if not _price(study, model.label, model.name)]:
        yield f"The cost leaves out the models with no entry under `prices`: {', '.join(unpriced)}."
    if study.judge:
        yield "The judge adds up to one call for each episode, which is not counted above."


def _detectable(cells: Sequence[Cell]) -> Iterable[str]:
    yield "Smallest difference in accuracy that two cells could show:"
    for equations in sorted({len(cell.equations) for cell in cells}):
        difference = smallest_difference(equations)
        found = "none, as there are too few" if difference is None else f"{100 * difference:.1f} points"
        yield f"  on {counted(equations, 'equation')}: {found}"
    yield (
        f"That is for an exact McNemar test at {ALPHA:.0%} with {POWER:.0%} power, if the cells disagree on "
        f"{DISCORDANT:.0%} of the equations. Epochs add no equations, and many comparisons need a larger gap."
    )
