"""`set`, `think`, `hypothesis`, `finish` and the rest, as Inspect tools that act on the sample's episode."""

from typing import Any

from inspect_ai.agent import AgentState
from inspect_ai.model import get_model
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams, ToolSource

from inquiry_eval.chat.conversation import RECORDED
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.reading.calls import read_call
from inquiry_eval.inspect_ext.playing.live import LiveEpisode
from inquiry_eval.inspect_ext.servers.caller import ContextFull
from inquiry_eval.inspect_ext.servers.outages import check_nothing_dropped, model_calls
from inquiry_eval.steps import Unusable

_OVER = "The task is over."
_WHOLE_OUTPUT = 0  # Inspect would cut a long result short, and with it the next request


def episode_tools() -> ToolSource:
    """The tools with which any Inspect agent plays the sample's episode, under the task's guide.

    They are those that the guide has a use for, among `set`, `think`, `hypothesis`, `calculate`, `python` and
    `finish`. Each result ends with the guide's next request.
    """
    return _EpisodeTools()


async def while_playing(state: AgentState) -> bool:
    """For `react(on_continue=...)`: goes on until the episode is over, or the agent stops calling tools.

    Args:
        state: The agent's state after a turn.
    """
    return state.messages[-1].role == "tool" and LiveEpisode.current().chat.episode.ask() is not None


class _EpisodeTools(ToolSource):
    async def tools(self) -> list[Tool]:
        # Inspect checks each call against the schema, so every input is required only where that is demanded.
        is_strict = getattr(get_model().api, "strict_tools", False)
        tools = []
        for schema in LiveEpisode.current().chat.tools:
            parameters = ToolParams.model_validate(schema["parameters"])
            if schema["name"] == "set" and not is_strict:
                parameters.required = []
            tools.append(tool_def(schema["name"], schema["description"], parameters).as_tool())
        return tools


def tool_def(name: str, description: str, parameters: ToolParams) -> ToolDef:
    async def execute(**kwargs: Any) -> str:
        live = LiveEpisode.current()
        if live.chat.episode.waiting:
            return await take_step(live)
        return await _as_a_reply(live, ToolCall(name, kwargs))

    return ToolDef(execute, name, description, parameters, max_output=_WHOLE_OUTPUT)


async def take_step(live: LiveEpisode) -> str:
    """Takes the waiting step, and gives the environment's answer."""
    episode = live.chat.episode
    known = len(episode.notebook.steps)
    episode.take()
    await live.run_errands()
    return live.chat.wording.answers(episode.notebook.steps[known:]) or RECORDED


async def _as_a_reply(live: LiveEpisode, call: ToolCall) -> str:
    """Our solver has a whole reply admitted first. An agent's every call is a reply of its own."""
    episode = live.chat.episode
    if episode.ask() is None:
        raise ToolError(_OVER)
    check_nothing_dropped([one for one in model_calls() if one.role is None and one.tools and not one.error])
    known = len(episode.notebook.steps)
    try:
        episode.admit([read_call(call, episode.tools)], reply=str(call))
        await (take_step(live) if episode.waiting else live.run_errands())
    except ContextFull:
        episode.stop("context")
    finally:
        live.save()
    news = episode.notebook.steps[known:]
    answer = live.chat.answer_to(news)
    if episode.ask() is None:
        return f"{answer}\n\n{_OVER}".strip()
    if isinstance(news[-1], Unusable):
        raise ToolError(answer)
    return answer
