"""How an episode ended, when nothing of ours was running at the time: a limit struck, or an agent stopped."""

from collections import defaultdict
from dataclasses import replace

from inspect_ai.event import ModelEvent, SampleLimitEvent
from inspect_ai.log import transcript

from inquiry_eval.environment.record import Record
from inquiry_eval.inspect_ext.outages import Faults, Outage, model_calls


def concluded(record: Record) -> Record:
    """The record with its end, from the sample's transcript. Raises `Outage` if a server was to blame."""
    calls = model_calls()
    by_model: dict[str, Faults] = defaultdict(Faults)
    faults = [None if one.error or one.pending else by_model[one.model].of(one) for one in calls]
    limit = next((one for one in reversed(transcript().events) if isinstance(one, SampleLimitEvent)), None)
    if limit and limit.type in ("time", "working"):
        if any(faults) or any(map(_was_retried, calls[:-1])) or (calls and _was_hanging(calls[-1], limit)):
            raise Outage(
                f"The {limit.type} limit ran out while the server was failing, so there is no score."
            )
    elif not limit and faults and faults[-1]:
        raise Outage(f"The agent stopped because {faults[-1]}, so the episode has no score.")
    if limit:
        return replace(record, end="limit", limit=limit.type)
    is_full = bool(calls and calls[-1].output.choices and calls[-1].output.stop_reason == "model_length")
    return replace(record, end="context" if is_full else "stopped")


def _was_retried(call: ModelEvent) -> bool:
    return bool(call.error or call.retries)


def _was_hanging(last: ModelEvent, limit: SampleLimitEvent) -> bool:
    """Whether the last call was being retried, or had been silent for more than half of the limit."""
    if not (last.error or last.pending):
        return False
    waited = (limit.timestamp - last.timestamp).total_seconds()
    was_cancelled = last.pending or "cancel" in (last.error or "")
    return bool(last.retries) or not was_cancelled or waited > (limit.limit or 0) / 2
