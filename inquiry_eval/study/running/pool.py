"""Runs a batch of cells on worker processes of this machine."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass

from inquiry_eval.study.running.vllm_server import ServerFailure, VllmServer, last_words
from inquiry_eval.study.running.worker import OUTPUT, tie_to, work_on
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import CellResult

TICK_SECONDS = 0.5
_SPAWN = multiprocessing.get_context("spawn")
Report = Callable[[CellResult], None]
Tick = Callable[[], None]
"""Called often. It may raise, to stop every process at once."""


@dataclass(frozen=True)
class Batch:
    cells: Sequence[Cell]
    starts_server: bool = False
    """If so, one vLLM server serves all its cells."""


def run_batch(batch: Batch, workers: int, report: Report, tick: Tick) -> None:
    """Reports each cell once."""
    if not batch.starts_server:
        return _run_cells(batch.cells, workers, report, tick)
    waiting = {cell.key for cell in batch.cells}

    def report_once(result: CellResult) -> None:
        waiting.remove(result.key)
        report(result)

    def tick_and_check() -> None:
        tick()
        server.raise_if_dead()

    try:
        with closing(VllmServer(batch.cells[0])) as server:
            server.wait_until_ready(tick_and_check)
            _run_cells([server.serving(cell) for cell in batch.cells], workers, report_once, tick_and_check)
    except ServerFailure as failure:
        for key in waiting:
            report(CellResult(key, error=str(failure), model_is_down=True))


def _run_cells(cells: Sequence[Cell], workers: int, report: Report, tick: Tick) -> None:
    queue, crashed = deque(cells), set()
    running: dict[Future[CellResult], tuple[Cell, Executor]] = {}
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
                result = _result(cell, future)
                report(result)
                if result.model_is_down:
                    for other in [one for one in queue if one.model.label == cell.model.label]:
                        queue.remove(other)
                        report(CellResult(other.key, error=result.error, model_is_down=True))


def _result(cell: Cell, future: Future[CellResult]) -> CellResult:
    try:
        return future.result()
    except BrokenExecutor:
        said = last_words(cell.folder / OUTPUT)
        return CellResult(cell.key, error=f"Its worker died twice, perhaps for lack of memory: {said}")
    except Exception as error:
        return CellResult(cell.key, error=f"{type(error).__name__}: {error}")
