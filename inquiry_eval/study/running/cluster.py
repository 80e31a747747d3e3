"""Runs batches of cells on an existing Dask cluster."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Any

from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.study.running.outcome import CellOutcome
from inquiry_eval.study.running.pool import TICK_SECONDS, Batch, Report, Tick, run_batch

_CONNECT_SECONDS = 10


def connect(address: str) -> Any:
    """Returns a client of the Dask scheduler at that address."""
    try:
        from distributed import Client
    except ImportError:
        raise InquiryError("--scheduler needs Dask. Install inquiry-eval[dask].") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InquiryError(f"No Dask scheduler answers at {address}: {error}") from None


def run_on_cluster(client: Any, batches: Sequence[Batch], workers: int, report: Report, tick: Tick) -> None:
    """Submits each cell as a Dask task, and reports it when it ends.

    Cells that share a vLLM server go as one task, since only one machine can reach that server.
    """
    parts: list[Batch] = []
    for batch in batches:
        parts += [batch] if batch.starts_server else [Batch([cell]) for cell in batch.cells]
    # When a Dask worker dies, the scheduler gives its task to another, which goes on from the log.
    executor = client.get_executor(pure=False)
    running = {executor.submit(_run_here, part, workers): part for part in parts}
    while running:
        done, _ = wait(running, TICK_SECONDS, FIRST_COMPLETED)
        tick()
        for future in done:
            part = running.pop(future)
            try:
                outcomes = future.result()
            except Exception as error:
                cause = excerpt(f"The cluster failed to run it. {type(error).__name__}: {error}", 400)
                outcomes = [CellOutcome(cell.key, error=cause) for cell in part.cells]
            for outcome in outcomes:
                report(outcome)


def _run_here(batch: Batch, workers: int) -> list[CellOutcome]:
    """Runs a batch on a Dask worker. It uses child processes, since a process holds one eval at a time."""
    from distributed import get_worker

    for folder in (batch.cells[0].folder, batch.cells[0].directory):
        if not folder.is_dir():
            raise InquiryError(f"This worker cannot see {folder}. It must be on shared storage.")
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted() -> None:
        # Dask cannot interrupt a running task, and would let it go on after the study had gone.
        if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
            raise InquiryError("The study was stopped.")

    # A Dask worker is a daemon, which Python forbids to have children. Ours are safe: they end with it.
    multiprocessing.current_process().daemon = False
    outcomes: list[CellOutcome] = []
    run_batch(batch, workers, outcomes.append, stop_if_unwanted)
    return outcomes
