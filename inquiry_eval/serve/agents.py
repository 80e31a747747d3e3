"""The MCP server, at which an agent outside Inspect plays under a model's rules.

It keeps no sessions. `next_episode` hands out a key, and every later call carries it.
"""

import secrets
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from inquiry_eval.chat.writing.tool_calls import TOOLS
from inquiry_eval.errors import InquiryError
from inquiry_eval.serve.door import Door
from inquiry_eval.serve.player import NEXT, Player
from inquiry_eval.serve.room import Room
from inquiry_eval.steps import Set

KEY = "player_key"
_MOST_INPUTS_LISTED = 100
_INSTRUCTIONS = f"Find hidden equations by experiment. Start with {NEXT}, and do what each result asks."


def mcp_server(room: Room, door: Door) -> StreamableHTTPSessionManager:
    examples = map(room.lab.episode, room.lab.one_of_each_size())
    rehearsed = {kind for episode, briefing in examples for kind in briefing.kinds(episode)}
    inputs = sorted({name for problem in room.lab.problems for name in problem.equation.inputs})

    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        asked = (one.chat.episode.kinds_asked for one in room.players.values())
        return types.ListToolsResult(tools=_tools(rehearsed.union(*asked), inputs, bool(door.code)))

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = dict(call.arguments or {})
        try:
            key, player = _caller(room, door, call.name, arguments)
            text, is_error = _answer(player, key, call.name, arguments)
            await player.stored()
        except InquiryError as error:
            text, is_error = str(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    server = Server("inquiry", instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True)


def _caller(room: Room, door: Door, tool: str, arguments: dict[str, Any]) -> tuple[str, Player]:
    """Takes the key out of the arguments and finds its player, or seats a newcomer."""
    key = str(arguments.pop(KEY, None) or "")
    if tool == NEXT and not key:
        door.check(str(arguments.get("join_code") or ""))
        key = secrets.token_hex(12)
        room.seat_agent(key, str(arguments.get("name") or ""))
    player = room.find(key)
    if player is None or player.is_person:
        raise InquiryError(f"Give the {KEY} that {NEXT} gave you. To get one, call it with only your name.")
    return key, player


def _answer(player: Player, key: str, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    """The result of a call, and whether it is a correction."""
    if not player.is_playing and (tool != NEXT or player.is_done):
        return _what_next(player), tool != NEXT
    if tool == NEXT:
        if not player.is_playing:
            player.take(NEXT, {})
        heading = f"Episode {len(player.chats)} of {len(player.problems)}. Your {KEY} is {key}"
        return f"{heading}\n\n{_so_far(player)}\n\n{_what_next(player)}".strip(), False
    known = len(player.chat.messages)
    player.take(tool, arguments)
    results = [message.content for message in player.chat.messages[known:] if message.answers]
    return "\n\n".join([*results, _what_next(player)]).strip(), player.chat.rejection is not None


def _so_far(player: Player) -> str:
    """The opening and every call since, so that an agent that has lost its place can go on."""
    return "\n\n".join(
        f"You called {message.calls[0]}" if message.calls else message.content
        for message in player.chat.messages
    )


def _what_next(player: Player) -> str:
    if player.is_playing:
        return ""
    return "You have played all your episodes." if player.is_done else f"This episode is over. Call {NEXT}."


def _tools(kinds: set[type], inputs: list[str], needs_code: bool) -> list[types.Tool]:
    """The same for every episode, since a client lists them once. So `set` takes any equation's inputs."""

    def text(meaning: str) -> dict[str, str]:
        return {"type": "string", "description": meaning}

    def tool(name: str, description: str, properties: dict[str, Any], **more: Any) -> types.Tool:
        properties = {KEY: text(f"The key that {NEXT} gave you."), **properties}
        schema = {"type": "object", "properties": properties, **more}
        return types.Tool(name=name, description=description, input_schema=schema)

    joining = {"name": text("Your model's name, for the log. Give it in the first call, which has no key.")}
    if needs_code:
        joining["join_code"] = text("The server's join code. Give it in the first call.")
    tools = [tool(NEXT, "Start your next episode, or see the one in play again from its start.", joining)]
    value = {"anyOf": [{"type": "number"}, {"type": "string"}, {"type": "null"}]}
    for kind, spec in TOOLS.items():
        if kind in kinds and kind is Set:
            listed = dict.fromkeys(inputs[:_MOST_INPUTS_LISTED], value)
            description = f"{spec.description} Name only the inputs of the episode in play."
            tools.append(tool(spec.name, description, listed, required=[KEY], additionalProperties=value))
        elif kind in kinds:
            argument = {spec.argument: text(spec.meaning.format(output="OUTPUT"))}
            tools.append(tool(spec.name, spec.description, argument, required=[KEY, spec.argument]))
    return tools
