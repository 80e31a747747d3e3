"""Chat messages, with no tie to any model library."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any]
    id: str = ""
    error: str = ""
    """Why the arguments could not be parsed, if they could not."""

    def __str__(self) -> str:
        return f"{self.name}({json.dumps(dict(self.arguments), default=str)})"


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    content: str
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    """The call that a tool message is the result of."""
