"""Makes an episode read like a lab notebook in the viewer: spans, and tool events under every protocol."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from typing import Any

from inspect_ai.model import ChatMessageAssistant, execute_tools
from inspect_ai.tool import ToolCall, ToolDef, ToolParams
from inspect_ai.util import span

from inquiry_eval.chat.tool_calls import call_for
from inquiry_eval.chat.wording import Wording
from inquiry_eval.guides.moves import Ask, Notebook
from inquiry_eval.steps import Calculate, Finish, Hypothesis, Note, Observation, Set, Step, Verdict


class Narrator:
    """A cycle runs up to a hypothesis and its verdict; an experiment, up to the next thing asked for."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook, self._wording = notebook, Wording(notebook)
        self._cycle, self._experiment = AsyncExitStack(), AsyncExitStack()
        self._open: dict[str, str] = {}
        self._told = self._experiments = self._events = 0
        self._cycles = 1
        self._cycle_is_over = False
        self._result = ""
        self._claim = ""

        async def show(**kwargs: Any) -> str:
            return self._result

        shape = ToolParams(additionalProperties=True)
        self._tools = {
            name: ToolDef(show, name, name, shape) for name in ("experiment", "verify", "calculate")
        }

    async def before(self, ask: Ask) -> None:
        """Opens the spans that the coming model call belongs in."""
        if ask.is_final:
            await self.close()
        elif ask.kinds == {Set}:
            await self._enter(self._experiments + 1)
        elif ask.kinds & {Hypothesis, Finish}:
            await self._enter(None)

    async def catch_up(self) -> None:
        steps = self._notebook.steps
        for position in range(self._told, len(steps)):
            await self._tell(steps[position], steps[max(0, position - 1) : position])
        self._told = len(steps)

    async def close(self) -> None:
        await self._experiment.aclose()
        await self._cycle.aclose()
        self._open = {}

    async def _tell(self, step: Step, previous: Sequence[Step]) -> None:
        if isinstance(step, Observation):
            self._experiments += 1
            await self._enter(self._experiments)
            await self._event("experiment", call_for(Set(step.values)).arguments, step)
        elif isinstance(step, Hypothesis):
            self._claim, self._cycle_is_over = step.equation, self._cycle_is_over or not step.tag
        elif isinstance(step, Verdict):
            await self._event("verify", {"hypothesis": self._claim}, step)
        elif isinstance(step, Note) and previous and isinstance(previous[0], Calculate):
            await self._event("calculate", {"expression": previous[0].expression}, step)

    async def _enter(self, experiment: int | None) -> None:
        if self._cycle_is_over:
            await self.close()
            self._cycles, self._cycle_is_over = self._cycles + 1, False
        if "cycle" not in self._open:
            self._open["cycle"] = f"Cycle {self._cycles}"
            await self._cycle.enter_async_context(span(self._open["cycle"], type="cycle"))
        name = f"Experiment {experiment}" if experiment else ""
        if self._open.get("experiment", "") != name:
            await self._experiment.aclose()
            self._open["experiment"] = name
            if name:
                await self._experiment.enter_async_context(span(name, type="experiment"))

    async def _event(self, name: str, arguments: Mapping[str, Any], step: Step) -> None:
        """A real tool event, from a message of our own that stays out of the conversation."""
        self._result = self._wording.step(step)
        self._events += 1
        call = ToolCall(f"{name}-{self._events}", name, dict(arguments))
        message = ChatMessageAssistant(id=call.id, content="", tool_calls=[call])
        await execute_tools([message], [self._tools[name]])
