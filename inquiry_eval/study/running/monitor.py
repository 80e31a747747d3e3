"""Watches a cell's eval from inside: counts its episodes and its spending, and stops it when it must.

Importing this registers a hook with Inspect, so only a worker process does.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from inspect_ai.event import ModelEvent
from inspect_ai.hooks import BeforeModelGenerate, Hooks, ModelUsageData, RunStart, SampleEnd, hooks
from inspect_ai.log import EvalError, EvalSample

from inquiry_eval.errors import InquiryError
from inquiry_eval.study.cost.budget import Spending, is_at_cap
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import Attempt, is_cancellation
from inquiry_eval.study.store.ledger import write_progress

_FAILURES_IN_A_ROW = 5
_IN_FLIGHT_SECONDS = 120
_SCORING_SECONDS = 1


@dataclass
class Watch:
    """One attempt at a cell, as it goes."""

    cell: Cell
    earlier: Attempt
    causes: list[str] = field(default_factory=list)
    """One for each episode that met an error."""
    fault: str | None = None
    """Why the attempt could not go on."""
    was_stopped: bool = False
    _failures_in_a_row: int = 0
    _run: "asyncio.Task[Any] | None" = None
    _calling: "set[asyncio.Task[Any] | None]" = field(default_factory=set)

    def __post_init__(self) -> None:
        self._finished = set(filter(self.cell.asks_for, self.earlier.finished))

    def begin(self) -> None:
        self._run = asyncio.current_task()
        write_progress(self.cell.folder, len(self._finished))

    async def before_call(self) -> None:
        """At the cap this never returns: it waits for the calls in flight, and then ends the eval."""
        self._calling.discard(asyncio.current_task())
        if not is_at_cap(self.cell):
            self._calling.add(asyncio.current_task())
            return
        deadline = time.monotonic() + _IN_FLIGHT_SECONDS
        while time.monotonic() < deadline and any(task and not task.done() for task in self._calling):
            await asyncio.sleep(0.05)
        await asyncio.sleep(_SCORING_SECONDS)
        self.stop()
        await asyncio.Event().wait()

    def after_call(self, data: ModelUsageData) -> None:
        self._calling.discard(asyncio.current_task())
        if dollars := self.cell.cost_of(data.model_name, data.usage):
            Spending(self.cell.log_dir).add(dollars)

    def after_episode(self, sample: EvalSample) -> None:
        key = (str(sample.id), sample.epoch)
        calls = [event for event in sample.events if isinstance(event, ModelEvent)]
        if not sample.error:
            self._failures_in_a_row = 0
            if self.cell.asks_for(key):
                self._finished.add(key)
            write_progress(self.cell.folder, len(self._finished))
            self._require_usage(sample, calls)
        elif calls and calls[-1].output.choices and calls[-1].output.stop_reason == "content_filter":
            self.causes.append("The provider's content filter blocked a reply.")
        elif not is_cancellation(sample.error.message):
            self.causes.append(_cause(sample.error, calls))
            # An episode that failed before says nothing new of the server, and must not hold up the rest.
            if key not in self.earlier.errored:
                self._failures_in_a_row += 1
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                self.stop()

    def stop(self) -> None:
        """As Ctrl-C does. Inspect's own limits would have the open episodes scored as they stand."""
        if self._run and not self.was_stopped:
            self.was_stopped = True
            self._run.cancel()

    def _require_usage(self, sample: EvalSample, calls: list[ModelEvent]) -> None:
        price = self.cell.price_of(self.cell.model)
        if self.cell.max_cost is None or price is None or price.is_free:
            return
        if not sample.model_usage and any(call.cache != "read" for call in calls):
            raise InquiryError("The server reports no token counts, so the cap on cost cannot be kept.")


def _cause(error: EvalError, calls: list[ModelEvent]) -> str:
    """When its retries run out, Inspect raises an error that names no cause. The last call has it."""
    if error.message.startswith("RetryError") and calls and calls[-1].error:
        return calls[-1].error
    return error.message


@contextmanager
def watching(cell: Cell, earlier: Attempt) -> Iterator[Watch]:
    watch = _Hook.watch = Watch(cell, earlier)
    try:
        yield watch
    except KeyboardInterrupt:  # Inspect raises it once it has closed the log of a cancelled eval
        if not watch.was_stopped:
            raise
    finally:
        _Hook.watch = None


@hooks(name="study_monitor", description="Follows a cell of a study.")
class _Hook(Hooks):
    watch: ClassVar[Watch | None] = None

    def enabled(self) -> bool:
        return self.watch is not None

    @contextmanager
    def _guarded(self) -> Iterator[Watch]:
        """Inspect would only log a hook's failure, and go on spending."""
        assert self.watch
        try:
            yield self.watch
        except (OSError, InquiryError) as error:
            self.watch.fault = str(error)
            self.watch.stop()

    async def on_run_start(self, data: RunStart) -> None:
        with self._guarded() as watch:
            watch.begin()

    async def on_before_model_generate(self, data: BeforeModelGenerate) -> None:
        with self._guarded() as watch:
            await watch.before_call()

    async def on_model_usage(self, data: ModelUsageData) -> None:
        with self._guarded() as watch:
            watch.after_call(data)

    async def on_sample_end(self, data: SampleEnd) -> None:
        with self._guarded() as watch:
            watch.after_episode(data.sample)
