"""Prints what a study would take, and what it could show. It calls no model and writes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from inquiry_eval.errors import counted
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.study.cost.budget import Spending, require_prices, unpriced
from inquiry_eval.study.cost.estimates import CostEstimate, added, estimates_for
from inquiry_eval.study.cost.workload import CHARACTERS_PER_TOKEN
from inquiry_eval.study.running.display import (
    dollars,
    left_out,
    new_table,
    plain,
    print_cells,
    print_reruns,
    say,
)
from inquiry_eval.study.spec.cells import Cell, cells_of
from inquiry_eval.study.spec.study_file import Study
from inquiry_eval.study.store.attempts import best_attempt
from inquiry_eval.study.store.ledger import folders_by_key


def estimate_study(study: Study, log_dir: Path, reply_tokens: int) -> list[CostEstimate]:
    cells, folders = cells_of(study, log_dir), folders_by_key(log_dir)
    require_prices(cells)
    attempts = {cell.key: best_attempt(cell, folders.get(cell.key)) for cell in cells}
    return estimates_for(cells, attempts, reply_tokens)


def print_plan(console: Console, study: Study, log_dir: Path, reply_tokens: int) -> None:
    estimates = estimate_study(study, log_dir, reply_tokens)
    cells = [estimate.cell for estimate in estimates]
    episodes, left = sum(cell.episodes for cell in cells), sum(one.episodes for one in estimates)
    size = f"{counted(len(cells), 'cell')}, {counted(episodes, 'episode')}"
    say(console, f"{study.name}: {size}, {left:,} yet to run in {log_dir}", "bold")
    print_cells(console, cells, ["To run", "Calls", "Cost"], map(_row, estimates))
    print_reruns(console, cells)
    console.print(_totals(estimates))
    closing = study.kind.plan_notes({len(cell.sample_ids) for cell in cells})
    for note in (*_assumptions(cells, reply_tokens), "", *_spending_notes(estimates), *closing):
        console.print(plain(note))


def _row(estimate: CostEstimate) -> list[str]:
    usage = added(estimate.usage.values())
    cost = " to ".join(map(dollars, estimate.cost_range)) if estimate.cost_range else "-"
    calls = f"{usage.least.calls:,.0f} to {usage.most.calls:,.0f}"
    return [f"{estimate.episodes:,}/{estimate.cell.episodes:,}", calls, cost]


def _totals(estimates: Sequence[CostEstimate]) -> Table:
    """A table of the three cases for each model, and for all of them together."""
    uses: dict[str, list[tuple[CostEstimate, str]]] = defaultdict(list)
    for estimate in estimates:
        for role, model in estimate.cell.models.items():
            uses[model.label if role == LEARNER else f"{model.label} ({role})"].append((estimate, role))
    groups = list(uses.items())
    if len(groups) > 1:
        groups.append(("All", [use for own in uses.values() for use in own]))
    table = new_table(["Model", ""], ["Calls", "Tokens in", "Tokens out", "Cost"])
    for label, own in groups:
        cases = added(estimate.usage[role] for estimate, role in own)
        costs = [cost for estimate, role in own if (cost := estimate.cost(role))]
        for place, (case, usage) in enumerate(zip(("least", "whole budget", "most"), cases, strict=True)):
            total = dollars(sum(cost[place] for cost in costs)) if costs else "-"
            counts = (f"{count:,.0f}" for count in (usage.calls, usage.input_tokens, usage.output_tokens))
            table.add_row(plain("" if place else label), case, *counts, total)
    return table


def _assumptions(cells: Sequence[Cell], reply_tokens: int) -> Iterable[str]:
    yield "least: terse, and right at the first chance."
    yield f"whole budget: every experiment is used, with replies of {reply_tokens} tokens (--reply-tokens)."
    yield "most: every episode reaches its cap on calls, with replies of max_tokens, and nothing is cached."
    yield f"A token is taken as {CHARACTERS_PER_TOKEN} characters. Repeated input costs `cached_input`."
    models = [model for cell in cells for model in cell.models.values()]
    if unbounded := dict.fromkeys(model.label for model in models if "max_tokens" not in model.generation):
        yield f"Without max_tokens, replies can be longer than `most` assumes: {', '.join(unbounded)}."
    if labels := unpriced(cells):
        yield f"The cost leaves out the models with no entry under `prices`: {', '.join(labels)}."


def _spending_notes(estimates: Sequence[CostEstimate]) -> Iterable[str]:
    ranges = [one.cost_range for one in estimates if one.cost_range]
    if not ranges:
        return
    low, high = map(sum, zip(*ranges, strict=True))
    yield f"Yet to spend: {dollars(low)} to {dollars(high)}."
    if measured := sum(bool(one.measured and one.episodes) for one in estimates):
        yield f"For {counted(measured, 'cell')}, that goes by what the model's finished episodes cost."
    elif high and any(one.episodes and one.cell.variant.has_steady_cost for one in estimates):
        yield "To narrow that, run the study with --limit 5 and plan again. Those episodes are kept."
    cell = estimates[0].cell
    if cell.max_cost is not None:
        spent = Spending(cell.log_dir).read()
        yield f"Spent so far: {dollars(spent.dollars)} of {dollars(cell.max_cost)}.{left_out(spent)}"
    yield ""
