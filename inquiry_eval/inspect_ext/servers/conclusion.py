"""Works out how an episode ended when none of our code was running: a limit struck, or an agent stopped.

It reads the sample's transcript to decide whether the learner or the server was to blame.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from inspect_ai.event import ErrorEvent, ModelEvent, SampleLimitEvent
from inspect_ai.log import transcript

from inquiry_eval.chat.reading.calls import holds_unread_call
from inquiry_eval.chat.reading.embedded import find_embedded
from inquiry_eval.chat.reading.plain_text import PlainText
from inquiry_eval.environment.record import End, Record
from inquiry_eval.inspect_ext.servers.caller import is_all_reasoning, was_cut_off
from inquiry_eval.inspect_ext.servers.misconfigured import (
    context_too_small,
    only_reasoning,
    parser_missing,
    tokens_undecoded,
)
from inquiry_eval.inspect_ext.servers.outages import Outage, Refused, faults_in, refusal_in
from inquiry_eval.inspect_ext.servers.replies import holds_answer, is_undecoded
from inquiry_eval.inspect_ext.servers.request_settings import learner_has_answered
from inquiry_eval.profile.probe import ProbeRecord

AnyRecord = TypeVar("AnyRecord", Record, ProbeRecord)

# The shares of a limit that may go on failures, and on waiting for a connection, before it is an outage.
_MOST_OF_A_LIMIT_TO_LOSE = 0.1
_MOST_OF_A_LIMIT_TO_QUEUE = 0.5
# A server is silent once a call has waited this many times as long as the episode's slowest reply.
_SILENCE_IN_SLOWEST_REPLIES = 5


def concluded(record: AnyRecord) -> AnyRecord:
    """Returns the record with its end filled in. Raises an error if a server was to blame."""
    events = transcript().events
    if any(isinstance(event, ErrorEvent) for event in events):
        return replace(record, end="error")  # `inspect score` also scores the samples that failed
    calls = [event for event in events if isinstance(event, ModelEvent)]
    _check_for_an_answer(calls)
    limit = next((event for event in reversed(events) if isinstance(event, SampleLimitEvent)), None)
    if limit is None:
        return replace(record, end=_why_the_agent_stopped(calls))
    faults = faults_in(calls)
    if _was_failing(calls, faults):
        raise Outage(f"The {limit.type} limit ran out while the server was failing.")
    lost = _share_lost(limit, calls, faults)
    if lost > _MOST_OF_A_LIMIT_TO_LOSE:
        raise Outage(
            f"The {limit.type} limit ran out, and {lost:.0%} of it went on a server that was failing, "
            "silent or busy with other episodes."
        )
    return replace(record, end="limit", limit=limit.type)


def _check_for_an_answer(calls: Sequence[ModelEvent]) -> None:
    """Raises an error if the server has delivered every reply of the run as reasoning."""
    replies = [one for one in calls if one.role is None and not one.error and not one.output.empty]
    if learner_has_answered() or any(holds_answer(one.output.message) for one in replies):
        return
    if replies and is_all_reasoning(replies[-1]) and not faults_in(replies)[-1]:
        raise only_reasoning(replies[-1].output.message)


def _why_the_agent_stopped(calls: Sequence[ModelEvent]) -> End:
    if not calls:
        return "stopped"
    last = calls[-1]
    if refusal := refusal_in(last):
        raise Refused(last.model, refusal)
    if fault := last.error or faults_in(calls)[-1]:
        raise Outage(f"The agent stopped when a call failed: {fault}.")
    text = last.output.completion
    if last.output.stop_reason == "model_length":
        if len(calls) == 1:
            raise context_too_small(text)
        return "context"
    if is_undecoded(text):
        raise tokens_undecoded()
    if was_cut_off(last):
        return "cut_off"
    has_called_a_tool = any(choice.message.tool_calls for one in calls for choice in one.output.choices)
    if last.tools and not has_called_a_tool and _holds_a_call(text):
        raise parser_missing(text)
    return "stopped"


def _holds_a_call(text: str) -> bool:
    """Whether the text holds a tool call. That includes JSON, which only our own solver would play."""
    return holds_unread_call(text) or any(find_embedded(PlainText(text), cut_off=False))


def _was_failing(calls: Sequence[ModelEvent], faults: Sequence[str | None]) -> bool:
    """Whether the latest request to have ended had failed."""
    for call, fault in zip(reversed(calls), reversed(faults), strict=True):
        if not _was_in_flight(call):
            return bool(call.error or fault)
        if call.retries:
            return True
    return False


def _share_lost(limit: SampleLimitEvent, calls: Sequence[ModelEvent], faults: Sequence[str | None]) -> float:
    """The share of the limit that went on the server's failures, silences and queues."""
    if limit.type in ("token", "cost", "turn") and calls:
        return sum(map(bool, faults)) / len(calls)
    if limit.type not in ("time", "working") or not limit.limit:
        return 0
    # Inspect's working clock stands still while it retries a request, and while it waits for a connection.
    waited = max(0, limit.limit - limit.working_start)
    was_retried = any(call.retries or (call.error and not _was_in_flight(call)) for call in calls)
    lost = waited if was_retried or waited > _MOST_OF_A_LIMIT_TO_QUEUE * limit.limit else 0
    starts = [*(call.working_start for call in calls), limit.working_start]
    slowest = max((call.working_time or 0 for call in calls), default=0)
    for call, fault, (start, end) in zip(calls, faults, pairwise(starts), strict=True):
        was_silent = _was_in_flight(call) and end - start > _SILENCE_IN_SLOWEST_REPLIES * slowest
        if fault or was_silent:
            lost += end - start
    return min(1, lost / limit.limit)


def _was_in_flight(call: ModelEvent) -> bool:
    """Whether the limit cut this call short. Inspect marks that only in the words of its error."""
    return bool(call.pending) or "model call cancelled" in (call.error or "")
