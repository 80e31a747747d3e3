"""Shows a study in the terminal: messages, tables of its cells, and a progress bar."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column, Table
from rich.text import Text

from inquiry_eval.errors import counted
from inquiry_eval.study.cost.budget import Spent
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import Tally
from inquiry_eval.study.store.ledger import read_progress, reasons_to_rerun

_SPEED_SECONDS = 24 * 3600  # the time left goes by the speed over this long


def dollars(amount: float) -> str:
    return f"${amount:.2g}" if 0.0001 <= amount < 0.01 else f"${amount:,.2f}"


def left_out(spent: Spent) -> str:
    """Returns the sentence to put after a sum that is too low, or nothing if the sum is whole."""
    calls = counted(spent.uncounted_calls, "paid call")
    return f" That leaves out {calls} with no token counts." if spent.uncounted_calls else ""


def plain(text: str, style: str = "") -> Text:
    """Makes someone else's text safe to print: it is not read as markup, and loses any terminal codes."""
    return Text("".join(letter if letter.isprintable() else " " for letter in text), style)


def say(console: Console, message: str, style: str = "") -> None:
    console.print(plain(message, style), soft_wrap=True)


def say_by_cause(console: Console, lead: str, causes: Iterable[tuple[Cell, str]], style: str) -> None:
    """Prints each cause once, and under it the cells that have it."""
    names: dict[str, list[str]] = {}
    for cell, cause in causes:
        names.setdefault(cause, []).append(cell.name)
    for cause, cells in names.items():
        say(console, f"{lead} {counted(len(cells), 'cell')}. {cause}", style)
        for name in cells:
            say(console, f"  {name}")


def print_reruns(console: Console, cells: Sequence[Cell]) -> None:
    """Names the cells whose earlier episodes are outdated, and says why."""
    reasons = reasons_to_rerun(cells, cells[0].log_dir)
    causes = [(cell, reasons[cell.key]) for cell in cells if cell.key in reasons]
    say_by_cause(console, "To be run again:", causes, "yellow")


def new_table(names: Iterable[str], numbers: Iterable[str]) -> Table:
    columns = [Column(name, overflow="fold") for name in names]
    columns += [Column(name, justify="right", no_wrap=True) for name in numbers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def print_cells(
    console: Console, cells: Sequence[Cell], headings: list[str], rows: Iterable[list[str]]
) -> None:
    """Prints a row for each cell, which names only the arguments that tell it from the others."""
    terms = [cell.variant.terms for cell in cells]
    common = [term for term in terms[0] if all(term in others for others in terms)]
    arguments = [" ".join(term for term in own if term not in common) for own in terms]
    table = new_table(["Model", "Guide", "Arguments" if any(arguments) else ""], headings)
    for cell, own, row in zip(cells, arguments, rows, strict=True):
        table.add_row(*map(plain, (cell.model.label, cell.variant.guide, own)), *row)
    console.print(table)
    if common:
        say(console, f"In every cell: {' '.join(common)}")


class Bar(Progress):
    """The study's progress bar. Without a terminal it draws nothing."""

    def __init__(self, console: Console, cells: Sequence[Cell], tallies: Mapping[str, Tally]) -> None:
        super().__init__(
            BarColumn(),
            TextColumn("{task.description}"),
            console=console,
            transient=True,
            auto_refresh=False,
            speed_estimate_period=_SPEED_SECONDS,
            disable=not console.is_terminal,
        )
        self._cells = cells
        self._finished = {key: len(tally.finished) for key, tally in tallies.items()}
        self._totals = {key: tally.total for key, tally in tallies.items()}
        self._unfinished = {cell.key: cell.folder for cell in cells if tallies[cell.key].left}
        self._whole = self.add_task(
            "", total=self._calls(self._totals), completed=self._calls(self._finished)
        )

    @property
    def times(self) -> str:
        whole = self.tasks[0]
        left = 0 if whole.finished else whole.time_remaining
        elapsed = f"{timedelta(seconds=round(whole.elapsed or 0))} elapsed"
        if left is None:
            return f"{elapsed}, time left unknown"
        return f"{elapsed}, about {timedelta(seconds=left)} left"

    def tick(self) -> None:
        """Reads each running cell's progress from its folder, and redraws."""
        for key, folder in self._unfinished.items():
            self._finished[key] = max(self._finished[key], read_progress(folder))
        self._redraw()

    def record(self, cell: Cell, tally: Tally) -> None:
        """Takes the count of a cell that a worker has reported."""
        self._finished[cell.key], self._totals[cell.key] = len(tally.finished), tally.total
        self._redraw()

    def _redraw(self) -> None:
        self.update(self._whole, total=self._calls(self._totals), completed=self._calls(self._finished))
        count = f"{sum(self._finished.values()):,}/{sum(self._totals.values()):,}"
        self.update(self._whole, description=f"{count} episodes, {self.times}", refresh=True)

    def _calls(self, episodes: Mapping[str, int]) -> int:
        """Weighs episodes by their calls, since one guide takes five times as many as another."""
        return round(sum(episodes[cell.key] * cell.calls_per_episode for cell in self._cells))
