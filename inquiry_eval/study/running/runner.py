"""Runs what is left of a study."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rich.console import Console

from inquiry_eval.errors import InquiryError
from inquiry_eval.sandbox.bubblewrap import HOW_TO_INSTALL
from inquiry_eval.sandbox.python_tool import choose_sandbox
from inquiry_eval.study.cost.budget import Spending, is_at_cap, require_prices, rounds
from inquiry_eval.study.cost.estimates import finished_costs
from inquiry_eval.study.running.cluster import connect, run_on_cluster
from inquiry_eval.study.running.display import Bars, counted, dollars, say, say_by_cause
from inquiry_eval.study.running.pool import Batch, run_batch
from inquiry_eval.study.spec.cells import SUPERSEDED, Cell, cells_of
from inquiry_eval.study.spec.study_file import Study
from inquiry_eval.study.store.attempts import Attempt, CellResult, Tally, best_attempt, tally
from inquiry_eval.study.store.ledger import reasons_to_rerun, settle, study_lock


@dataclass
class Standing:
    """How far a study has come. The mappings are by the cell's key."""

    cells: list[Cell]
    attempts: dict[str, Attempt]
    errors: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, set[str]] = field(default_factory=dict)
    was_interrupted: bool = True
    """Until the last round is over."""

    def take(self, result: CellResult, cell: Cell) -> None:
        self.attempts[cell.key] = result.attempt or best_attempt(cell.folder)
        self.warnings.setdefault(cell.key, set()).update(result.warnings)
        self.errors.pop(cell.key, None)
        if result.error:
            self.errors[cell.key] = result.error

    def tally(self, cell: Cell) -> Tally:
        return tally(cell, self.attempts[cell.key])

    def unfinished(self, cells: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in cells if not self.tally(cell).is_complete]

    @property
    def stopped_at_cap(self) -> bool:
        return any(map(is_at_cap, self.unfinished(self.cells)))


def run_study(study: Study, log_dir: Path, workers: int, scheduler: str | None, console: Console) -> Standing:
    """Runs until the study is finished, interrupted or at its cap.

    Args:
        study: As `read_study` gives it.
        log_dir: Where its logs are, or will be.
        workers: How many cells run at once on a machine.
        scheduler: The address of a Dask scheduler, or None for this machine.
        console: Where progress is shown.
    """
    cells = cells_of(study, log_dir)
    require_prices(cells)
    with study_lock(log_dir), ExitStack() as stack:
        client = stack.enter_context(connect(scheduler)) if scheduler else None
        try:
            standing = _take_stock(cells, console)
        except OSError as error:
            raise InquiryError(f"Cannot write logs to {log_dir}: {error.strerror}.") from None
        if not client:
            _require_sandbox(standing.unfinished(cells))
        elif standing.unfinished(cells) and not client.nthreads():
            say(console, "The cluster has no workers yet. Waiting for one.")
        bars = Bars(console, cells, {cell.key: standing.tally(cell) for cell in cells})
        with suppress(KeyboardInterrupt), bars:
            _run_rounds(standing, bars, client, workers)
            standing.was_interrupted = False
        if standing.was_interrupted:
            standing.attempts |= {cell.key: best_attempt(cell.folder) for cell in standing.unfinished(cells)}
    return standing


def print_reruns(console: Console, cells: Sequence[Cell]) -> None:
    reasons = reasons_to_rerun(cells, cells[0].log_dir)
    causes = [(cell, reasons[cell.key]) for cell in cells if cell.key in reasons]
    say_by_cause(console, "To be run again:", causes, "yellow")


def _require_sandbox(cells: Sequence[Cell]) -> None:
    """Else the cells without Python would be paid for before those with it failed."""
    arguments = [cell.variant.arguments for cell in cells]
    for named in {one.get("sandbox") for one in arguments if one.get("python")}:
        if choose_sandbox(named) is None:
            raise InquiryError(f"The Python tool needs a sandbox, and has none. {HOW_TO_INSTALL}")


def _take_stock(cells: list[Cell], console: Console) -> Standing:
    log_dir = cells[0].log_dir
    print_reruns(console, cells)
    set_aside, restored = settle(cells, log_dir)
    if set_aside:
        say(console, f"Moved {counted(set_aside, 'outdated cell')} to {log_dir / SUPERSEDED}.")
    if restored:
        say(console, f"Brought back {counted(restored, 'cell')} from {log_dir / SUPERSEDED}.")
    standing = Standing(cells, {cell.key: best_attempt(cell.folder) for cell in cells})
    # Episodes that ran before the study had prices count too.
    spending = Spending(log_dir)
    logged = sum(sum(finished_costs(cell, standing.attempts[cell.key])) for cell in cells)
    if logged > spending.total():
        spending.add(logged - spending.total())
    to_run = len(standing.unfinished(cells))
    say(console, f"{cells[0].study}: {counted(len(cells), 'cell')}, {to_run:,} to run.")
    return standing


def _run_rounds(standing: Standing, bars: Bars, client: Any, workers: int) -> None:
    whole = {cell.key: cell for cell in standing.cells}
    unfinished = {cell.key for cell in standing.unfinished(standing.cells)}
    given_up: set[str] = set()

    def report(result: CellResult) -> None:
        cell = whole[result.key]
        standing.take(result, cell)
        bars.take(cell, standing.tally(cell))
        if result.model_is_down:
            given_up.add(cell.key)
        if result.error:
            say(bars.console, f"Failed: {cell.name}", "red")
        elif standing.tally(cell).is_complete and not bars.console.is_terminal:
            unfinished.discard(cell.key)
            share = f"{len(whole) - len(unfinished):,}/{len(whole):,} cells"
            say(bars.console, f"Finished: {cell.name} ({share}, {bars.times})")

    for cells in rounds(standing.cells, standing.attempts):
        cells = [cell for cell in standing.unfinished(cells) if cell.key not in given_up]
        if any(cell.limit != whole[cell.key].limit for cell in cells):
            spent = dollars(Spending(cells[0].log_dir).total())
            reach = max(len(cell.equations) for cell in cells)
            say(bars.console, f"{spent} spent. Taking the cells to equation {reach:,}.")
        batches = _batches(cells, standing.attempts)
        if client:
            run_on_cluster(client, batches, workers, report, bars.tick)
            continue
        for batch in batches:
            if batch.starts_server:
                say(bars.console, f"Starting vLLM for {batch.cells[0].model.name}.")
            run_batch(batch, workers, report, bars.tick)


def _batches(cells: Sequence[Cell], attempts: Mapping[str, Attempt]) -> list[Batch]:
    """A model that needs this machine's memory has a batch to itself. The rest share one."""

    def work_left(cell: Cell) -> float:
        return tally(cell, attempts[cell.key]).left * cell.calls_per_episode

    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        model = cell.model
        if model.needs_server and not work_left(cell):
            # Only its log is left to close. With an address, never called, Inspect starts no server either.
            cell = replace(cell, model=model.at("http://127.0.0.1:0/v1"))
        is_local = cell.model.needs_server or model.loads_weights
        groups.setdefault(json.dumps([model.name, model.args]) if is_local else "", []).append(cell)
    # The longest go first, so that the workers end together.
    return [
        Batch(sorted(group, key=work_left, reverse=True), group[0].model.needs_server)
        for group in groups.values()
    ]
