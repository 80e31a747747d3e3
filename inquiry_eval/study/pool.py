"""Runs a batch of cells on worker processes of this machine."""

import os
import pickle
import select
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from inquiry_eval.study.cells import Cell
from inquiry_eval.study.endings import Ending
from inquiry_eval.study.vllm_server import ServerFailure, VllmServer, last_words

TICK_SECONDS = 0.5
Report = Callable[[Ending], None]
Tick = Callable[[], None]


@dataclass(frozen=True)
class Batch:
    cells: Sequence[Cell]
    starts_server: bool = False
    """If so, one vLLM server serves all its cells."""


def run_batch(batch: Batch, workers: int, report: Report, tick: Tick) -> None:
    """Reports each cell once. `tick` is called often, and may raise to stop every process at once."""
    waiting = {cell.key: cell for cell in batch.cells}

    def report_once(ending: Ending) -> None:
        del waiting[ending.key]
        report(ending)

    try:
        with ExitStack() as stack:
            server = VllmServer(batch.cells[0]) if batch.starts_server else None
            if server:
                stack.callback(server.stop)
                server.wait_until_ready(tick)
            pool = _Pool([server.serving(cell) if server else cell for cell in batch.cells], workers)
            stack.callback(pool.close)
            while waiting:
                tick()
                if server:
                    server.raise_if_dead()
                for ending in pool.advance():
                    report_once(ending)
    except ServerFailure as failure:
        for key in waiting:
            report(Ending(key, error=str(failure)))


class _Worker:
    def __init__(self, cell: Cell) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        # A session of its own keeps Ctrl-C from it, and lets one signal end all that it started.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "inquiry_eval.study.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            cwd=cell.directory,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._addresses: dict[str, object] = {}
        self.cell = cell

    def fileno(self) -> int:
        return self._answers.fileno()

    def can_take(self, cell: Cell) -> bool:
        """Inspect's vLLM provider keeps the first address that a process gave for a model."""
        name, address = _address(cell)
        return self._addresses.get(name, address) == address

    def give(self, cell: Cell) -> None:
        self.cell = cell
        self._addresses.update([_address(cell)])
        with suppress(BrokenPipeError):  # `ending` finds that it died
            # Wrapped twice, so that the worker's listening thread imports nothing.
            pickle.dump(pickle.dumps(cell), self._requests)
            self._requests.flush()

    def ending(self) -> Ending | None:
        """None if the worker died."""
        try:
            ending: Ending = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            return None
        return ending

    def close(self) -> str:
        """Returns how it ended."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        status = self._process.wait()
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - 10_000))
        said = last_words(self._output.read())
        for stream in (self._requests, self._answers, self._output):
            with suppress(BrokenPipeError):
                stream.close()
        return f"signal {-status}" if status < 0 else f"status {status}: {said}"


def _address(cell: Cell) -> tuple[str, object]:
    model = cell.model
    return model.name.partition(":")[0], (model.base_url, model.args.get("port"))


class _Pool:
    def __init__(self, cells: Sequence[Cell], size: int) -> None:
        self._queue, self._size = deque(cells), size
        self._busy: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._crashed: set[str] = set()

    def advance(self) -> list[Ending]:
        """Hands out work, and waits a moment for endings."""
        while self._queue and len(self._busy) < self._size:
            cell = self._queue.popleft()
            if self._idle and not self._idle[-1].can_take(cell):
                self._idle.pop().close()
            self._busy.append(
                self._idle.pop() if self._idle and self._idle[-1].can_take(cell) else _Worker(cell)
            )
            self._busy[-1].give(cell)
        ready = select.select(self._busy, [], [], TICK_SECONDS)[0]
        return [ending for worker in ready for ending in self._collect(worker)]

    def close(self) -> None:
        for worker in self._busy + self._idle:
            worker.close()

    def _collect(self, worker: _Worker) -> list[Ending]:
        cell, ending = worker.cell, worker.ending()
        self._busy.remove(worker)
        if ending is None:
            ending = worker.close()
            if cell.key in self._crashed:
                return [Ending(cell.key, error=f"Its worker process died twice, the last time with {ending}")]
            self._crashed.add(cell.key)
            self._queue.appendleft(cell)
            return []
        self._idle.append(worker)
        if not ending.model_is_down:
            return [ending]
        doomed = [one for one in self._queue if one.model.label == cell.model.label]
        self._queue = deque(one for one in self._queue if one.model.label != cell.model.label)
        return [ending, *(Ending(one.key, error=ending.error) for one in doomed)]
