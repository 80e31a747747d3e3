"""Runs the tool calls of our own solver through Inspect, which logs each one and applies any approval policy.

A step that the model wrote as text is no tool call, and gets no event, since events are most of a call's CPU.
"""

from collections.abc import Awaitable, Callable, Mapping
from itertools import count
from typing import Any

from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, execute_tools
from inspect_ai.tool import ToolCall, ToolDef, ToolParams

from inquiry_eval.chat import messages as ours
from inquiry_eval.chat.outside import Outside
from inquiry_eval.errors import excerpt
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.inspect_ext.playing.live import WHOLE_OUTPUT, LiveEpisode
from inquiry_eval.steps import ToolUse


class WithToolEvents(Outside):
    """The outside of our own solver. `added` holds the tools that an earlier solver put on offer."""

    def __init__(self, live: LiveEpisode, added: Mapping[str, ToolDef]) -> None:
        self._live, self._added, self._numbers = live, added, count(1)

    async def ask(self, role: str, prompt: str, draw: tuple[int, float] | None = None) -> tuple[str, bool]:
        return await self._live.ask(role, prompt, draw)

    async def use(self, tool: ToolUse, notebook: Notebook) -> str:
        definition = self._added.get(tool.name) or _tool(tool.name, lambda: self._live.use(tool, notebook))
        result = await self._execute(definition, f"{tool.name}-{next(self._numbers)}", tool.arguments)
        return f"Error: {result.error.message}" if result.error else result.text

    async def allow(self, call: ours.ToolCall, take: Callable[[], str]) -> str:
        async def run() -> str:
            return take()

        result = await self._execute(_tool(call.name, run), call.id, call.arguments)
        return excerpt(result.error.message, 200) if result.error else ""

    async def _execute(self, tool: ToolDef, id: str, arguments: Mapping[str, Any]) -> ChatMessageTool:
        carrier = ChatMessageAssistant(content="", tool_calls=[ToolCall(id, tool.name, dict(arguments))])
        result = (await execute_tools([carrier], [tool])).messages[0]
        assert isinstance(result, ChatMessageTool)
        return result


def _tool(name: str, run: Callable[[], Awaitable[str]]) -> ToolDef:
    """A tool that takes any arguments, since the engine has checked them already."""

    async def execute(**kwargs: Any) -> str:
        return await run()

    return ToolDef(execute, name, name, ToolParams(additionalProperties=True), max_output=WHOLE_OUTPUT)
