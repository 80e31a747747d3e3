"""Converts between our messages and Inspect's."""

import json
from uuid import uuid4

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall

from inquiry_eval.chat import messages as ours
from inquiry_eval.chat.reading.plain_text import storable


def to_inspect(message: ours.Message) -> ChatMessage:
    if message.answers:
        return ChatMessageTool(
            content=message.content, tool_call_id=message.answers.id, function=message.answers.name
        )
    if message.role == "user":
        return ChatMessageUser(content=message.content)
    calls = [ToolCall(call.id or uuid4().hex[:9], call.name, dict(call.arguments)) for call in message.calls]
    return ChatMessageAssistant(content=message.content, tool_calls=calls or None)


def from_inspect(message: ChatMessage) -> ours.Message:
    text = message.text
    if isinstance(message, ChatMessageTool) and message.error:
        text = message.error.message
    return ours.Message("user" if message.role == "system" else message.role, text, calls_of(message))


def sendable(message: ChatMessageAssistant) -> ChatMessageAssistant:
    """Returns the message as it is or, if no request could hold it, a mended copy.

    A reply may end in half a character, or hold a date: Inspect reads arguments that are not JSON as YAML.
    """
    fields = message.model_dump()
    try:
        json.dumps(fields, ensure_ascii=False).encode()
    except (TypeError, UnicodeEncodeError):
        mended = storable(json.dumps(fields, ensure_ascii=False, default=str, skipkeys=True))
        return ChatMessageAssistant.model_validate_json(mended)
    return message


def calls_of(message: ChatMessage) -> tuple[ours.ToolCall, ...]:
    calls = message.tool_calls if isinstance(message, ChatMessageAssistant) else None
    return tuple(
        ours.ToolCall(one.function, one.arguments, one.id, one.parse_error or "") for one in calls or []
    )
