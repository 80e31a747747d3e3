"""`set`, `think`, `hypothesis`, `finish` and the rest, as Inspect tools with which any agent can play."""

from typing import Any

from inspect_ai.agent import AgentState
from inspect_ai.model import get_model
from inspect_ai.tool import Tool, ToolDef, ToolParams, ToolSource

from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.inspect_ext.playing.agent_replies import OVER
from inquiry_eval.inspect_ext.playing.live import WHOLE_OUTPUT, LiveEpisode
from inquiry_eval.inspect_ext.servers.caller import wait_to_ask_again


def episode_tools() -> ToolSource:
    """The tools with which any Inspect agent plays the sample's episode, under the task's guide.

    They are those that the guide has a use for, among `set`, `think`, `hypothesis`, `calculate`, `python` and
    `finish`. The last result of each reply ends with the guide's next request.
    """
    return _EpisodeTools()


async def while_playing(state: AgentState) -> bool | str | AgentState:
    """For `react(on_continue=...)`: goes on until the episode is over, or the agent stops calling tools.

    Args:
        state: The agent's state after a turn.

    Returns:
        Whether to go on, or the guide's next request if no tool's result has carried it. After a reply
        that was the server's failure, it is the state without that reply, so that the agent asks again.
    """
    if state.messages[-1].role != "tool":
        if not await wait_to_ask_again():
            return False
        state.messages = state.messages[:-1]
        return state
    live, request = LiveEpisode.current(), ""
    with live.playing():
        request = await live.replies.close()
    return live.chat.episode.ask() is not None and (request or True)


class _EpisodeTools(ToolSource):
    async def tools(self) -> list[Tool]:
        # Inspect checks each call against the schema, so every input is required only where that is demanded.
        is_strict = getattr(get_model().api, "strict_tools", False)
        tools = []
        for schema in LiveEpisode.current().chat.tools:
            parameters = ToolParams.model_validate(schema["parameters"])
            if schema["name"] == "set" and not is_strict:
                parameters.required = []
            tools.append(_tool(schema["name"], schema["description"], parameters))
        return tools


def _tool(name: str, description: str, parameters: ToolParams) -> Tool:
    async def execute(**kwargs: Any) -> str:
        live = LiveEpisode.current()
        with live.playing():
            return await live.replies.result_of(ToolCall(name, kwargs))
        return OVER

    return ToolDef(execute, name, description, parameters, max_output=WHOLE_OUTPUT).as_tool()
