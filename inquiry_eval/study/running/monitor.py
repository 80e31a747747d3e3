"""Follows a cell's eval from inside: counts its episodes and its spending, and stops it when it must.

Importing this module registers a hook with Inspect, so only a worker process does.
"""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from inspect_ai.event import ModelEvent
from inspect_ai.hooks import (
    BeforeModelGenerate,
    Hooks,
    ModelUsageData,
    RunStart,
    SampleEnd,
    SampleEvent,
    hooks,
)
from inspect_ai.log import EvalSample

from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.inspect_ext.logs import status_of
from inquiry_eval.inspect_ext.servers.outages import Refused
from inquiry_eval.inspect_ext.usage import has_counts
from inquiry_eval.study.cost.budget import Spending, is_at_cap
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import Attempt
from inquiry_eval.study.store.ledger import write_progress

_FAILURES_IN_A_ROW = 5
_IN_FLIGHT_SECONDS = 120
_SCORING_SECONDS = 1
_NO_COUNTS = "reports no token counts, or impossible ones such as zero"
_TIMED_OUT = re.compile(r"\b(?:attempt|stream_idle)_timeout\b")


@dataclass
class Monitor:
    """Follows one attempt at a cell. `_Hook` passes Inspect's events to it."""

    cell: Cell
    earlier: Attempt
    causes: list[str] = field(default_factory=list)
    """The cause of each episode that met an error."""
    fault: str | None = None
    """Why the attempt could not go on."""
    uncounted_model: str | None = None
    """The label of the model whose missing token counts were that fault."""
    was_stopped: bool = False
    _failures_in_a_row: int = 0
    _run: "asyncio.Task[Any] | None" = None
    _calling: "set[asyncio.Task[Any] | None]" = field(default_factory=set)
    _uncounted_calls: set[str | None] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._finished = set(filter(self.cell.asks_for, self.earlier.finished))

    def begin(self) -> None:
        self._run = asyncio.current_task()
        write_progress(self.cell.folder, len(self._finished))

    async def before_call(self) -> None:
        """Lets a call start. At the cap it never returns: it waits for the calls in flight, and stops."""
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

    def pay_for(self, data: ModelUsageData) -> None:
        self._calling.discard(asyncio.current_task())
        if dollars := self.cell.cost_of(data.model_name, data.usage):
            Spending(self.cell.log_dir).add(dollars)

    def check_counts(self, call: ModelEvent) -> None:
        """Notes a call that the provider will bill, and that came with no token counts to price it by."""
        if call.error and _TIMED_OUT.search(call.error):
            self._cannot_price(call, "met your timeout before it gave its token counts")
        elif _holds_a_reply(call) and not has_counts(call.output.usage):
            self._cannot_price(call, _NO_COUNTS)

    def after_episode(self, sample: EvalSample) -> None:
        key = (str(sample.id), sample.epoch)
        calls = [event for event in sample.events if isinstance(event, ModelEvent)]
        if not sample.error:
            self._failures_in_a_row = 0
            if self.cell.asks_for(key):
                self._finished.add(key)
            write_progress(self.cell.folder, len(self._finished))
            # An empty reply with no counts may be an outage. It is not, if the role never gave any other.
            counted = {call.role for call in calls if call.cache == "read" or has_counts(call.output.usage)}
            for call in calls:
                if call.role not in counted and _was_answered(call):
                    self._cannot_price(call, _NO_COUNTS)
        elif status_of(sample) == "error":
            self.causes.append(sample.error.message)
            # A refusal, or an episode that failed before, says nothing new of the server's health.
            if key not in self.earlier.errored and not is_refusal(sample.error.message):
                self._failures_in_a_row += 1
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                self.stop()

    def stop(self) -> None:
        """Cancels the eval, as Ctrl-C does. Under one of Inspect's limits, open episodes would be scored."""
        if self._run and not self.was_stopped:
            self.was_stopped = True
            self._run.cancel()

    def _cannot_price(self, call: ModelEvent, why: str) -> None:
        """Counts the call once, if its model is paid. Under a cap, raises the fault that ends the attempt."""
        role = call.role or LEARNER
        model = self.cell.models.get(role, self.cell.model)
        if not self.cell.is_paid(model) or call.uuid in self._uncounted_calls:
            return
        self._uncounted_calls.add(call.uuid)
        Spending(self.cell.log_dir).add(uncounted_calls=1)
        if self.cell.max_cost is not None:
            self.uncounted_model = model.label
            raise InquiryError(f"The {role}, {model.label}, {why}, so the cap on cost cannot be kept.")


def is_refusal(cause: str) -> bool:
    """Whether an episode's error is that the provider refuses its prompt, and would do so again."""
    return cause.startswith(f"{Refused.__name__}(")


def _was_answered(call: ModelEvent) -> bool:
    """Whether a server took the request. Inspect presents some refusals of a request as a model's reply."""
    if call.error or call.pending or call.cache == "read" or call.output.empty:
        return False
    return call.output.stop_reason not in ("content_filter", "model_length")


def _holds_a_reply(call: ModelEvent) -> bool:
    """Whether the model is seen to have written something, if only reasoning that ran out of tokens."""
    if not _was_answered(call):
        return False
    message = call.output.message
    return bool(message.content or message.tool_calls) or call.output.stop_reason == "max_tokens"


@contextmanager
def monitoring(cell: Cell, earlier: Attempt) -> Iterator[Monitor]:
    """Follows the eval that is run in this block, and absorbs what it raises if the monitor stops it."""
    monitor = _Hook.monitor = Monitor(cell, earlier)
    try:
        yield monitor
    except (KeyboardInterrupt, Exception):  # Inspect raises once it has closed the log of a cancelled eval
        if not monitor.was_stopped:
            raise
    finally:
        _Hook.monitor = None


@hooks(name="study_monitor", description="Follows a cell of a study.")
class _Hook(Hooks):
    monitor: ClassVar[Monitor | None] = None

    def enabled(self) -> bool:
        return self.monitor is not None

    @contextmanager
    def _guarded(self) -> Iterator[Monitor]:
        """Stops the eval if the monitor fails. Inspect would only log the failure, and go on spending."""
        assert self.monitor
        try:
            yield self.monitor
        except (OSError, InquiryError) as error:
            self.monitor.fault = str(error)
            self.monitor.stop()

    async def on_run_start(self, data: RunStart) -> None:
        with self._guarded() as monitor:
            monitor.begin()

    async def on_before_model_generate(self, data: BeforeModelGenerate) -> None:
        with self._guarded() as monitor:
            await monitor.before_call()

    async def on_model_usage(self, data: ModelUsageData) -> None:
        with self._guarded() as monitor:
            monitor.pay_for(data)

    async def on_sample_event(self, data: SampleEvent) -> None:
        if isinstance(data.event, ModelEvent):
            with self._guarded() as monitor:
                monitor.check_counts(data.event)

    async def on_sample_end(self, data: SampleEnd) -> None:
        with self._guarded() as monitor:
            monitor.after_episode(data.sample)
