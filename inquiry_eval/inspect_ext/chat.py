"""Converts between our messages and Inspect's."""

from collections.abc import Sequence
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall, ToolInfo

from inquiry_eval.chat import messages as ours


def to_inspect(message: ours.Message) -> ChatMessage:
    if message.answers:
        return ChatMessageTool(
            content=message.content, tool_call_id=message.answers.id, function=message.answers.name
        )
    if message.role == "user":
        return ChatMessageUser(content=message.content)
    calls = [
        ToolCall(call.id or f"reply{n:04d}", call.name, dict(call.arguments))
        for n, call in enumerate(message.calls)
    ]
    return ChatMessageAssistant(content=message.content, tool_calls=calls or None)


def from_inspect(message: ChatMessage) -> ours.Message:
    calls = message.tool_calls or [] if isinstance(message, ChatMessageAssistant) else []
    return ours.Message(
        "user" if message.role == "system" else message.role,
        message.text,
        tuple(
            ours.ToolCall(call.function, call.arguments, call.id, call.parse_error or "") for call in calls
        ),
    )


def tool_infos(schemas: Sequence[dict[str, Any]]) -> list[ToolInfo]:
    return [ToolInfo.model_validate(schema) for schema in schemas]
