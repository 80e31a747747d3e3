"""Runs a batch of cells on worker processes of this machine."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass

from inquiry_eval.study.running.crashes import cause_of_death
from inquiry_eval.study.running.outcome import CellOutcome
from inquiry_eval.study.running.vllm_server import ServerFailure, VllmServer
from inquiry_eval.study.running.worker import OUTPUT, tie_to, work_on
from inquiry_eval.study.spec.cells import Cell

TICK_SECONDS = 0.5
_SPAWN = multiprocessing.get_context("spawn")
Report = Callable[[CellOutcome], None]
Tick = Callable[[], None]
"""Is called about every `TICK_SECONDS`. If it raises, every process of the batch is stopped."""


@dataclass(frozen=True)
class Batch:
    """Cells that may run side by side on one machine."""

    cells: Sequence[Cell]
    starts_server: bool = False
    """Whether they share a vLLM server, which must be started first."""


def run_batch(batch: Batch, workers: int, report: Report, tick: Tick) -> None:
    """Runs the cells, with their server if they need one, and reports each exactly once."""
    if not batch.starts_server:
        return _run_cells(batch.cells, workers, report, tick)
    waiting = {cell.key: cell.model.label for cell in batch.cells}

    def report_once(outcome: CellOutcome) -> None:
        del waiting[outcome.key]
        report(outcome)

    def tick_and_check() -> None:
        tick()
        server.raise_if_dead()

    try:
        with closing(VllmServer(batch.cells[0])) as server:
            server.wait_until_ready(tick_and_check)
            _run_cells([server.serving(cell) for cell in batch.cells], workers, report_once, tick_and_check)
    except ServerFailure as failure:
        for key in waiting:
            report(CellOutcome(key, error=str(failure), unusable_model=waiting[key]))


def _run_cells(cells: Sequence[Cell], workers: int, report: Report, tick: Tick) -> None:
    """Gives each cell to a worker process. A cell whose worker dies gets one more."""
    queue, crashed = deque(cells), set()
    running: dict[Future[CellOutcome], tuple[Cell, Executor]] = {}
    idle: list[Executor] = []
    their_end, our_end = multiprocessing.Pipe(duplex=False)
    # Our end closes first, which ends every worker, so that no executor waits for one.
    with their_end, ExitStack() as executors, our_end:
        while queue or running:
            while queue and len(running) < workers:
                if not idle:
                    # An executor for each worker, since one death breaks a whole executor.
                    idle.append(executors.enter_context(ProcessPoolExecutor(1, _SPAWN, tie_to, (their_end,))))
                cell, executor = queue.popleft(), idle.pop()
                try:
                    running[executor.submit(work_on, cell)] = cell, executor
                except BrokenExecutor:  # its worker died while idle
                    queue.appendleft(cell)
            done, _ = wait(running, TICK_SECONDS, FIRST_COMPLETED)
            tick()
            for future in done:
                cell, executor = running.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    idle.append(executor)
                elif cell.key not in crashed:
                    crashed.add(cell.key)
                    queue.appendleft(cell)
                    continue
                outcome = _outcome(cell, future)
                report(outcome)
                for other in [one for one in queue if one.calls_model(outcome.unusable_model)]:
                    queue.remove(other)
                    report(CellOutcome(other.key, None, outcome.error, outcome.unusable_model))


def _outcome(cell: Cell, future: Future[CellOutcome]) -> CellOutcome:
    try:
        return future.result()
    except BrokenExecutor:
        said = cause_of_death(cell.folder / OUTPUT)
        return CellOutcome(cell.key, error=f"Its worker died twice, perhaps for lack of memory: {said}")
    except Exception as error:
        return CellOutcome(cell.key, error=f"{type(error).__name__}: {error}")
