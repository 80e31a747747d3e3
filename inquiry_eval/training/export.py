"""Episodes from logs as chats for supervised fine-tuning."""

from collections.abc import Collection, Iterator
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalSample, read_eval_log_samples
from inspect_ai.model import ChatMessage

from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record
from inquiry_eval.inspect_ext.playing.messages import from_inspect

Row = dict[str, Any]


def chats_in(log: str, outcomes: Collection[str], protocol: str) -> Iterator[Row]:
    """A row for each chosen episode or, under `single_prompt`, for each of its calls."""
    for sample in read_eval_log_samples(log, all_samples_required=False, resolve_attachments=True):
        if not sample.error and STORE_KEY in sample.store and episode_record(sample).outcome in outcomes:
            yield from _rows(sample, protocol)


def _rows(sample: EvalSample, protocol: str) -> Iterator[Row]:
    events = [one for one in sample.events if isinstance(one, ModelEvent)]
    calls = [one for one in events if one.role is None and not one.error and one.output.choices]
    if protocol == "single_prompt" and not any(call.tools for call in calls):
        yield from ({"messages": list(map(_plain, [*call.input, call.output.message]))} for call in calls)
        return
    messages = list(sample.messages)
    while messages and messages[-1].role != "assistant":
        messages.pop()
    row: Row = {"messages": list(map(_plain, messages))}
    if tools := next((call.tools for call in calls if call.tools), None):
        fields = {"name", "description", "parameters"}
        row["tools"] = [
            {"type": "function", "function": tool.model_dump(include=fields, exclude_none=True)}
            for tool in tools
        ]
    if messages:
        yield row


def _plain(message: ChatMessage) -> Row:
    ours = from_inspect(message)
    row: Row = {"role": message.role, "content": ours.content}
    if ours.calls:
        row["tool_calls"] = [
            {"type": "function", "function": {"name": call.name, "arguments": dict(call.arguments)}}
            for call in ours.calls
        ]
    return row
