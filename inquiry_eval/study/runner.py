"""Runs what is left of a study."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console

from inquiry_eval.study.attempts import Tally, best_attempt, tally
from inquiry_eval.study.cells import Cell
from inquiry_eval.study.cluster import connected, run_on_cluster
from inquiry_eval.study.display import Display, counted
from inquiry_eval.study.endings import Ending, clear_progress
from inquiry_eval.study.ledger import settle, study_lock
from inquiry_eval.study.pool import Batch, run_batch
from inquiry_eval.study.study_file import Study
from inquiry_eval.study.variants import variants_of


@dataclass(frozen=True)
class Result:
    cell: Cell
    tally: Tally
    error: str | None
    warnings: tuple[str, ...]


def cells_of(study: Study, log_dir: Path) -> list[Cell]:
    variants = variants_of(study)
    return [
        Cell(
            study.name,
            study.directory,
            log_dir.absolute(),
            model,
            study.judge,
            one,
            study.epochs,
            study.limit,
        )
        for model in study.models
        for one in variants
    ]


def run_study(
    study: Study, log_dir: Path, workers: int, scheduler: str | None, console: Console
) -> tuple[list[Result], bool]:
    """Each cell's result, and whether the run was interrupted."""
    cells = cells_of(study, log_dir)
    endings: dict[str, Ending] = {}
    interrupted = False
    with ExitStack() as stack:
        stack.enter_context(study_lock(log_dir))
        client = stack.enter_context(connected(scheduler)) if scheduler else None
        set_aside, restored = settle(cells, log_dir.absolute())
        before = {cell.key: _count(cell) for cell in cells}
        pending = [cell for cell in cells if not before[cell.key].is_complete]
        for cell in pending:
            clear_progress(cell.folder)
        with Display(console, cells, before) as display:
            if set_aside:
                display.say(f"Moved {counted(set_aside, 'outdated cell')} to {log_dir / 'superseded'}.")
            if restored:
                display.say(f"Brought back {counted(restored, 'cell')} from {log_dir / 'superseded'}.")
            display.say(f"{study.name}: {counted(len(cells), 'cell')}, {len(pending):,} to run.")

            def report(ending: Ending) -> None:
                endings[ending.key] = ending
                display.finish(ending)

            try:
                batches = _batches(pending, before)
                if client:
                    run_on_cluster(client, batches, workers, report, display.tick, display.say)
                for batch in [] if client else batches:
                    if batch.starts_server:
                        display.say(f"Starting vLLM for {batch.cells[0].model.name}.")
                    run_batch(batch, workers, report, display.tick)
            except KeyboardInterrupt:
                interrupted = True
        return [_result(cell, before[cell.key], endings.get(cell.key)) for cell in cells], interrupted


def _count(cell: Cell) -> Tally:
    return tally(cell, best_attempt(cell.folder))


def _result(cell: Cell, before: Tally, ending: Ending | None) -> Result:
    ending = ending or Ending(cell.key, before if before.is_complete else None)
    return Result(cell, ending.tally or _count(cell), ending.error, ending.warnings)


def _batches(cells: Sequence[Cell], before: Mapping[str, Tally]) -> list[Batch]:
    """A model that needs this machine's memory has a batch to itself. The rest share one."""

    def work_left(cell: Cell) -> float:
        return (cell.episodes - before[cell.key].finished) * cell.calls_per_episode

    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        model = cell.model
        if model.needs_server and not work_left(cell):
            # Only its log is left to close. With an address, never called, Inspect starts no server either.
            cell = replace(cell, model=replace(model, base_url="http://127.0.0.1:0/v1"))
        is_local = cell.model.needs_server or model.loads_weights
        groups.setdefault(json.dumps([model.name, model.args]) if is_local else "", []).append(cell)
    # The longest go first, so that the workers end together.
    return [
        Batch(sorted(group, key=work_left, reverse=True), group[0].model.needs_server)
        for group in groups.values()
    ]
