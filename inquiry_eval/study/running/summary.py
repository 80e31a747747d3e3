"""What a study prints when it ends."""

from rich.console import Console

from inquiry_eval.analysis.horizon import fit_horizon
from inquiry_eval.study.cost.budget import Spending
from inquiry_eval.study.running.display import counted, dollars, print_cells, say, say_by_cause
from inquiry_eval.study.running.runner import Standing
from inquiry_eval.study.spec.cells import Cell


def print_summary(console: Console, standing: Standing) -> None:
    cells = standing.cells
    result = "Horizon (95% interval)" if cells[0].variant.staircase else "Accuracy"
    print_cells(console, cells, ["Episodes", result, ""], (_row(standing, cell) for cell in cells))
    warnings = [(cell, said) for cell in cells for said in sorted(standing.warnings.get(cell.key, ()))]
    say_by_cause(console, "Warning for", warnings, "yellow")
    errors = [(cell, standing.errors[cell.key]) for cell in cells if cell.key in standing.errors]
    say_by_cause(console, "Failed:", errors, "red")
    if errored := sum(standing.tally(cell).errors for cell in cells):
        say(console, f"Not scored, after an error: {counted(errored, 'episode')}.", "red")
    cap, spent = cells[0].max_cost, Spending(cells[0].log_dir).total()
    if cap is not None:
        say(console, f"Spent in all runs: {dollars(spent)} of {dollars(cap)}.")
    elif spent:
        say(console, f"Spent in all runs, on the models that have a price: {dollars(spent)}.")


def _row(standing: Standing, cell: Cell) -> list[str]:
    tally = standing.tally(cell)
    if tally.errors:
        state = f"[red]{counted(tally.errors, 'error')}"
    elif cell.key in standing.errors:
        state = "[red]failed"
    else:
        state = "" if tally.is_complete else "[yellow]unfinished"
    if not tally.finished:
        result = "-"
    elif cell.variant.staircase:
        episodes = standing.attempts[cell.key].finished.values()
        result = str(fit_horizon((one.level, one.is_correct) for one in episodes if one.level))
    else:
        result = f"{tally.correct / tally.finished:.1%}"
    return [f"{tally.finished:,}/{tally.total:,}", result, state]
