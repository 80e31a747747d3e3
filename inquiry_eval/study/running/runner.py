"""Runs what is left of a study."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from inquiry_eval.errors import InquiryError, counted
from inquiry_eval.inspect_ext.logs import SUPERSEDED
from inquiry_eval.sandbox.python_tool import choose_sandbox, no_sandbox
from inquiry_eval.study.cost.budget import Spending, require_prices, rounds
from inquiry_eval.study.cost.estimates import finished_costs
from inquiry_eval.study.running.cluster import connect, run_on_cluster
from inquiry_eval.study.running.display import Bar, dollars, print_reruns, say
from inquiry_eval.study.running.outcome import CellOutcome, StudyOutcome
from inquiry_eval.study.running.pool import Batch, run_batch
from inquiry_eval.study.spec.cells import Cell, cells_of
from inquiry_eval.study.spec.study_file import Study
from inquiry_eval.study.store.attempts import Attempt, best_attempt, tally
from inquiry_eval.study.store.ledger import arrange_folders, study_lock


def run_study(
    study: Study, log_dir: Path, workers: int, scheduler: str | None, console: Console
) -> StudyOutcome:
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
            outcome = _take_stock(cells, console)
        except OSError as error:
            raise InquiryError(f"Cannot write logs to {log_dir}: {error.strerror}.") from None
        if not client:
            _require_sandbox(outcome.unfinished(cells))
        elif outcome.unfinished(cells) and not client.nthreads():
            say(console, "The cluster has no workers yet. Waiting for one.")
        bar = Bar(console, cells, {cell.key: outcome.tally(cell) for cell in cells})
        try:
            with bar:
                _run_rounds(outcome, bar, client, workers)
        except KeyboardInterrupt:
            outcome.was_interrupted = True
            outcome.attempts |= {cell.key: best_attempt(cell) for cell in outcome.unfinished(cells)}
    return outcome


def _require_sandbox(cells: Sequence[Cell]) -> None:
    """Refuses a study whose Python tool has no sandbox, before its other cells have been paid for."""
    arguments = [cell.variant.arguments for cell in cells]
    for named in {one.get("sandbox") for one in arguments if one.get("python")}:
        if choose_sandbox(named) is None:
            raise no_sandbox()


def _take_stock(cells: list[Cell], console: Console) -> StudyOutcome:
    """Puts the log folder in order, and reads how far each cell has come."""
    log_dir = cells[0].log_dir
    print_reruns(console, cells)
    if set_aside := arrange_folders(cells, log_dir):
        say(console, f"Moved {counted(set_aside, 'outdated cell')} to {log_dir / SUPERSEDED}.")
    outcome = StudyOutcome(cells, {cell.key: best_attempt(cell) for cell in cells})
    # Episodes that ran before the study had prices count too.
    spending = Spending(log_dir)
    logged = sum(sum(finished_costs(cell, outcome.attempts[cell.key])) for cell in cells)
    if logged > spending.total():
        spending.add(logged - spending.total())
    to_run = len(outcome.unfinished(cells))
    say(console, f"{cells[0].study}: {counted(len(cells), 'cell')}, {to_run:,} to run.")
    return outcome


def _run_rounds(outcome: StudyOutcome, bar: Bar, client: Any, workers: int) -> None:
    whole = {cell.key: cell for cell in outcome.cells}
    unfinished = {cell.key for cell in outcome.unfinished(outcome.cells)}
    given_up: set[str] = set()

    def report(result: CellOutcome) -> None:
        cell = whole[result.key]
        outcome.record(cell, result)
        bar.record(cell, outcome.tally(cell))
        if result.unusable_model:
            given_up.add(cell.key)
        if result.error:
            say(bar.console, f"Failed: {cell.name}", "red")
        elif outcome.tally(cell).is_complete and not bar.console.is_terminal:
            unfinished.discard(cell.key)
            share = f"{len(whole) - len(unfinished):,}/{len(whole):,} cells"
            say(bar.console, f"Finished: {cell.name} ({share}, {bar.times})")

    for cells in rounds(outcome.cells, outcome.attempts):
        cells = [cell for cell in outcome.unfinished(cells) if cell.key not in given_up]
        if any(cell.limit != whole[cell.key].limit for cell in cells):
            spent = dollars(Spending(cells[0].log_dir).total())
            reach = max(len(cell.sample_ids) for cell in cells)
            say(bar.console, f"{spent} spent. Taking the cells to equation {reach:,}.")
        batches = _batches(cells, outcome.attempts)
        if client:
            run_on_cluster(client, batches, workers, report, bar.tick)
            continue
        for batch in batches:
            if batch.starts_server:
                say(bar.console, f"Starting vLLM for {batch.cells[0].model.name}.")
            run_batch(batch, workers, report, bar.tick)


def _batches(cells: Sequence[Cell], attempts: Mapping[str, Attempt]) -> list[Batch]:
    """Gives each model that needs this machine's memory a batch to itself. The rest share one."""

    def work_left(cell: Cell) -> float:
        return tally(cell, attempts[cell.key]).left * cell.calls_per_episode

    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        model = cell.model
        if model.needs_server and not work_left(cell):
            # Only its log is left to close, so it needs no server. With an address, Inspect starts none.
            cell = replace(cell, model=model.at("http://127.0.0.1:0/v1"))
        is_local = cell.model.needs_server or model.loads_weights
        groups.setdefault(json.dumps([model.name, model.args]) if is_local else "", []).append(cell)
    # The longest go first, so that the workers end together.
    return [
        Batch(sorted(group, key=work_left, reverse=True), group[0].model.needs_server)
        for group in groups.values()
    ]
