"""Runs batches of cells on an existing Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.study.endings import Ending
from inquiry_eval.study.pool import TICK_SECONDS, Batch, Report, Tick, run_batch

_CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InquiryError("--scheduler needs Dask. Install inquiry-eval[dask].") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InquiryError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client


def run_on_cluster(
    client: Any,
    batches: Sequence[Batch],
    workers: int,
    report: Report,
    tick: Tick,
    say: Callable[[str], None],
) -> None:
    """A server on loopback is of use to one machine only, so its cells stay together. Others go singly."""
    parts: list[Batch] = []
    for batch in batches:
        parts += [batch] if batch.starts_server else [Batch([cell]) for cell in batch.cells]
    if parts and not client.nthreads():
        say("The cluster has no workers yet. Waiting for one.")
    # When a Dask worker dies, the scheduler gives its task to another, which goes on from the log.
    running = {
        client.submit(_run_here, part, workers, key=f"inquiry-study-{uuid4().hex}", priority=-place): part
        for place, part in enumerate(parts)
    }
    while running:
        time.sleep(TICK_SECONDS)
        tick()
        for future in [future for future in running if future.done()]:
            part = running.pop(future)
            try:
                endings = future.result()
            except Exception as error:
                cause = excerpt(f"The cluster failed to run it. {type(error).__name__}: {error}", 400)
                endings = [Ending(cell.key, error=cause) for cell in part.cells]
            for ending in endings:
                report(ending)


def _run_here(batch: Batch, workers: int) -> list[Ending]:
    """On a Dask worker. The cells still run in child processes: a process holds one eval at a time."""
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

    endings: list[Ending] = []
    run_batch(batch, workers, endings.append, stop_if_unwanted)
    return endings
