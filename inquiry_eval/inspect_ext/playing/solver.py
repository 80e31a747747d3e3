"""Our own solver: plays the sample's episode with the model under test, under the task's protocol."""

from collections.abc import Sequence

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    Content,
    ContentText,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolInfo

from inquiry_eval import limits
from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.messages import Message
from inquiry_eval.chat.reading.calls import holds_unread_call
from inquiry_eval.chat.writing.tool_calls import PYTHON, TOOLS
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.playing.live import LiveEpisode
from inquiry_eval.inspect_ext.playing.messages import calls_of, sendable, to_inspect
from inquiry_eval.inspect_ext.playing.tool_events import WithToolEvents
from inquiry_eval.inspect_ext.servers.caller import Caller, Reply
from inquiry_eval.inspect_ext.servers.misconfigured import parser_missing
from inquiry_eval.inspect_ext.servers.outages import Outage
from inquiry_eval.inspect_ext.servers.truncation import truncation_in
from inquiry_eval.lab.lab import Lab, Wrapper


@solver
def inquire(fingerprint: str = "") -> Solver:
    """Plays each episode as the task's arguments say. `fingerprint` only identifies the task."""
    return _solve(None)


@solver
def episode_solver(wrap: Wrapper | None = None) -> Solver:
    """The solver of every task. Tools that an earlier solver adds are offered to the model too.

    Args:
        wrap: Takes the task's guide, and returns the one to play.
    """
    return _solve(wrap)


def _solve(wrap: Wrapper | None) -> Solver:
    checked: set[Lab] = set()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        live = LiveEpisode.current()
        added, opening = _added_tools(state, live), live.chat.messages[0].content
        with live.playing():
            if wrap and live.lab not in checked:
                checked.add(live.lab)
                live.lab.warn_of_faults(wrap)
            if wrap or added:
                await live.begin(wrap, dict.fromkeys(added, limits.TOOL_CALLS))
            await _Play(live, state, added, opening).to_the_end()
        return state

    return solve


def _added_tools(state: TaskState, live: LiveEpisode) -> dict[str, ToolDef]:
    added = {tool.name: tool for tool in map(ToolDef, state.tools)}
    if not added:
        return added
    settings = live.lab.settings
    ours = {tool.name for tool in TOOLS.values() if tool.name != PYTHON or settings.python}
    if taken := [name for name in added if name in ours]:
        raise InquiryError(f"The task has a tool called {taken[0]} already. Give yours another name.")
    if settings.protocol != "tools":
        raise InquiryError(
            f"The tool {next(iter(added))} cannot be offered under protocol={settings.protocol}, where the "
            "model makes no tool calls. Add -T protocol=tools. For code, -T python=true works under any."
        )
    from inquiry_eval.sandbox.python_tool import refuse_local_sandbox

    refuse_local_sandbox()
    return added


class _Play:
    """Calls the model for each request, and keeps the sample's messages in step with the conversation."""

    def __init__(self, live: LiveEpisode, state: TaskState, added: dict[str, ToolDef], opening: str) -> None:
        self._live, self._state, self._opening = live, state, opening
        settings = live.lab.settings
        self._chat = Conversation(
            live.chat.episode,
            live.chat.briefing,
            settings.protocol,
            verbatim=settings.history == "verbatim",
            outside=WithToolEvents(live, added),
        )
        # What earlier solvers wrote round the first prompt stays: a system message, or a template.
        self._frame = list(state.messages)
        self._added = [
            ToolInfo(name=name, description=tool.description, parameters=tool.parameters)
            for name, tool in added.items()
        ]

    async def to_the_end(self) -> None:
        chat, state = self._chat, self._state
        await chat.start()
        state.messages = self._framed(chat.messages[0].content)
        answered: list[ModelEvent] = []
        while chat.episode.ask():
            offered = [*map(ToolInfo.model_validate, chat.tools), *self._added]
            reply = await self._live.caller().call(list(state.messages), offered)
            answered.append(reply.event)
            if truncation := truncation_in(answered):
                raise Outage(truncation)
            state.output = reply.output
            if offered:
                check_parser(self._live.caller(), reply)
            known = len(chat.messages)
            await chat.play(reply.text, calls_of(reply.output.message), reply.cut_off)
            if rejection := chat.rejection:
                transcript().info(
                    {"rejected because": rejection.problem, "reply": rejection.reply}, source="Unusable reply"
                )
            self._copy_messages(reply, known)

    def _copy_messages(self, reply: Reply, known: int) -> None:
        chat, state = self._chat, self._state
        if len(chat.messages) == 1:
            state.messages = self._framed(chat.messages[0].content)
            return
        said, *answers = chat.messages[known:]
        # Each message keeps its id from call to call, so the log stores it once.
        state.messages.append(own_message(reply, said) if chat.keeps_replies else to_inspect(said))
        state.messages.extend(map(to_inspect, answers))

    def _framed(self, prompt: str) -> list[ChatMessage]:
        opening = self._opening
        framed = [
            to_inspect(Message("user", one.text.replace(opening, prompt))) if opening in one.text else one
            for one in self._frame
        ]
        has_prompt = any(opening in one.text for one in self._frame)
        return framed if has_prompt else [*framed, to_inspect(Message("user", prompt))]


def check_parser(caller: Caller, reply: Reply) -> None:
    """Raises an error if a tool call came as text, from a server that has yet to parse one."""
    if not caller.has_called_a_tool and not reply.cut_off and holds_unread_call(reply.text):
        raise parser_missing(reply.text)


def own_message(reply: Reply, kept: Message) -> ChatMessage:
    """The provider's message, with its call ids, reasoning and signatures, cut down to what is kept of it."""
    message, text = sendable(reply.output.message), kept.content
    # A call that was made with no tools on offer gets no result, so it cannot go back.
    calls = message.tool_calls if kept.calls else None
    if text == message.text and calls == (message.tool_calls or None):
        return message
    others: Sequence[Content] = [part for part in message.content_list if not isinstance(part, ContentText)]
    content = [*others, ContentText(text=text)] if others else text
    return ChatMessageAssistant(content=content, tool_calls=calls, model=message.model)
