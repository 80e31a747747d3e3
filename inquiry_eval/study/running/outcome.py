"""What a run has come to, for one cell and for the study, and the summary that it prints at its end."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.console import Console

from inquiry_eval.errors import counted
from inquiry_eval.study.cost.budget import Spending, is_at_cap
from inquiry_eval.study.running.display import dollars, left_out, print_cells, say, say_by_cause
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import Attempt, Tally, best_attempt, tally


@dataclass(frozen=True)
class CellOutcome:
    """What a worker reports of a cell."""

    key: str
    attempt: Attempt | None = None
    """None if no worker got as far as reading the log."""
    error: str | None = None
    unusable_model: str | None = None
    """The label of a model that would fail every other cell in the same way."""
    warnings: tuple[str, ...] = ()


@dataclass
class StudyOutcome:
    """How far a study has come. The mappings are by the cell's key."""

    cells: list[Cell]
    attempts: dict[str, Attempt]
    errors: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, set[str]] = field(default_factory=dict)
    was_interrupted: bool = False

    def record(self, cell: Cell, outcome: CellOutcome) -> None:
        self.attempts[cell.key] = outcome.attempt or best_attempt(cell)
        self.warnings.setdefault(cell.key, set()).update(outcome.warnings)
        self.errors.pop(cell.key, None)
        if outcome.error:
            self.errors[cell.key] = outcome.error

    def tally(self, cell: Cell) -> Tally:
        return tally(cell, self.attempts[cell.key])

    def unfinished(self, cells: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in cells if not self.tally(cell).is_complete]

    @property
    def stopped_at_cap(self) -> bool:
        return any(map(is_at_cap, self.unfinished(self.cells)))


def print_summary(console: Console, outcome: StudyOutcome) -> None:
    """Prints each cell's result, the warnings and failures by cause, and what has been spent."""
    cells = outcome.cells
    headings = ["Episodes", cells[0].variant.result_heading, ""]
    print_cells(console, cells, headings, (_row(outcome, cell) for cell in cells))
    warnings = [(cell, said) for cell in cells for said in sorted(outcome.warnings.get(cell.key, ()))]
    say_by_cause(console, "Warning for", warnings, "yellow")
    errors = [(cell, outcome.errors[cell.key]) for cell in cells if cell.key in outcome.errors]
    say_by_cause(console, "Failed:", errors, "red")
    if errored := sum(outcome.tally(cell).errors for cell in cells):
        say(console, f"Not scored, after an error: {counted(errored, 'episode')}.", "red")
    cap, spent = cells[0].max_cost, Spending(cells[0].log_dir).read()
    amount = dollars(spent.dollars)
    if cap is not None:
        say(console, f"Spent in all runs: {amount} of {dollars(cap)}.{left_out(spent)}")
    elif spent.dollars or spent.uncounted_calls:
        say(console, f"Spent in all runs, on the models that have a price: {amount}.{left_out(spent)}")


def _row(outcome: StudyOutcome, cell: Cell) -> list[str]:
    tally = outcome.tally(cell)
    if tally.errors:
        state = f"[red]{counted(tally.errors, 'error')}"
    elif cell.key in outcome.errors:
        state = "[red]failed"
    else:
        state = "" if tally.is_complete else "[yellow]unfinished"
    scored = [episode for episode in tally.finished if episode.correct is not None]
    return [f"{len(tally.finished):,}/{tally.total:,}", cell.variant.result(scored) if scored else "-", state]
