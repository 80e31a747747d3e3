"""Our own solver: plays the sample's episode with the model under test, under the task's protocol."""

from collections.abc import Sequence

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageTool,
    Content,
    ContentText,
    execute_tools,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolDef, ToolInfo, ToolParams
from inspect_ai.util import LimitExceededError

from inquiry_eval import limits
from inquiry_eval.chat.messages import Message
from inquiry_eval.chat.reading.calls import holds_unread_call
from inquiry_eval.chat.writing.tool_calls import TOOLS, call_for
from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.inspect_ext.playing.live import LiveEpisode
from inquiry_eval.inspect_ext.playing.messages import calls_of, sendable, to_inspect
from inquiry_eval.inspect_ext.playing.tools import take_step, tool_def
from inquiry_eval.inspect_ext.servers.caller import ContextFull, Reply
from inquiry_eval.inspect_ext.servers.misconfigured import context_too_small, parser_missing
from inquiry_eval.inspect_ext.servers.outages import Outage
from inquiry_eval.inspect_ext.servers.truncation import truncation_in
from inquiry_eval.lab.lab import Wrapper
from inquiry_eval.steps import LearnerStep, Step, Thought, ToolUse, Unusable

# The engine has checked a step by the time that its tool runs, so these take any arguments.
_OWN_TOOLS = {
    tool.name: tool_def(tool.name, tool.description, ToolParams(additionalProperties=True))
    for tool in TOOLS.values()
}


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
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        live = LiveEpisode.current()
        added = _added_tools(state, live)
        try:
            if wrap or added:
                await live.begin(wrap, dict.fromkeys(added, limits.TOOL_CALLS))
            await _Play(live, state, added).to_the_end()
        except ContextFull as full:
            if not live.chat.episode.record.calls:
                live.chat.episode.stop("error")
                raise context_too_small(str(full)) from full
            live.chat.episode.stop("context")
        except LimitExceededError:
            raise
        except Exception:
            live.chat.episode.stop("error")
            raise
        finally:
            # Saving once spares a store diff in every span. A limit leaves the end open, for `concluded`.
            live.save()
        return state

    return solve


def _added_tools(state: TaskState, live: LiveEpisode) -> dict[str, ToolDef]:
    added = {tool.name: tool for tool in map(ToolDef, state.tools)}
    if not added:
        return added
    settings = live.lab.settings
    if taken := [name for name in added if name in _OWN_TOOLS and (name != "python" or settings.python)]:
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
    def __init__(self, live: LiveEpisode, state: TaskState, added: dict[str, ToolDef]) -> None:
        self._live, self._state, self._added = live, state, added
        self._chat = chat = live.chat
        chat.protocol = live.lab.settings.protocol
        chat.messages = [Message("user", chat.whole_prompt())]
        # What earlier solvers wrote round the first prompt stays: a system message, or a template.
        self._frame = list(state.messages)
        self._offered = [ToolInfo.model_validate(schema) for schema in chat.tools]
        self._offered += [
            ToolInfo(name=name, description=tool.description, parameters=tool.parameters)
            for name, tool in added.items()
        ]
        self._answered: list[ModelEvent] = []
        self._tool_events = 0

    async def to_the_end(self) -> None:
        chat, state, episode = self._chat, self._state, self._chat.episode
        state.messages = self._framed(chat.messages[0].content)
        while episode.ask():
            reply = await self._live.caller().call(list(state.messages), self._offered)
            self._answered.append(reply.event)
            if truncation := truncation_in(self._answered):
                raise Outage(truncation)
            state.output = reply.output
            known = len(episode.notebook.steps)
            self._check_parser(reply)
            chat.admit(reply.text, calls_of(reply.output.message), reply.cut_off)
            if not episode.waiting:
                _log_rejection(episode.notebook.steps[known])
            await self._live.run_errands()
            while step := episode.waiting:
                await self._execute(step)
            self._close_turn(reply)

    async def _execute(self, step: LearnerStep) -> None:
        episode = self._chat.episode
        if isinstance(step, Thought):
            await take_step(self._live)  # a tool event would only repeat the reply, and events are costly
            return
        ours = call_for(step)
        self._tool_events += 1
        call = ToolCall(f"{ours.name}-{self._tool_events}", ours.name, dict(ours.arguments))
        tool = self._added.get(call.function) or _OWN_TOOLS[call.function]
        carrier = ChatMessageAssistant(id=call.id, content="", tool_calls=[call])
        result = (await execute_tools([carrier], [tool])).messages[0]
        error = result.error.message if isinstance(result, ChatMessageTool) and result.error else ""
        if isinstance(step, ToolUse) and step.name in self._added:
            episode.take()
            episode.deliver(f"Error: {error}" if error else result.text)
        elif error:
            episode.refuse(f"the call to {call.function} was not allowed: {excerpt(error, 200)}")

    def _check_parser(self, reply: Reply) -> None:
        may_lack_parser = bool(self._offered) and not self._live.caller().has_called_a_tool
        if may_lack_parser and not reply.cut_off and holds_unread_call(reply.text):
            raise parser_missing(reply.text)

    def _close_turn(self, reply: Reply) -> None:
        chat, state = self._chat, self._state
        known = len(chat.messages)
        chat.close_turn()
        if len(chat.messages) == 1:
            state.messages = self._framed(chat.messages[0].content)
            return
        said, *answers = chat.messages[known:]
        # Each message keeps its id from call to call, so the log stores it once.
        state.messages.append(_own_message(reply, said) if chat.keeps_replies else to_inspect(said))
        state.messages.extend(map(to_inspect, answers))

    def _framed(self, prompt: str) -> list[ChatMessage]:
        opening = self._live.opening
        framed = [
            to_inspect(Message("user", one.text.replace(opening, prompt))) if opening in one.text else one
            for one in self._frame
        ]
        has_prompt = any(opening in one.text for one in self._frame)
        return framed if has_prompt else [*framed, to_inspect(Message("user", prompt))]


def _log_rejection(step: Step) -> None:
    if isinstance(step, Unusable):
        transcript().info({"reply": step.reply, "rejected because": step.problem}, source="Unusable reply")


def _own_message(reply: Reply, kept: Message) -> ChatMessage:
    """The provider's message, with its call ids, reasoning and signatures, cut down to what is kept of it."""
    message, text = sendable(reply.output.message), kept.content
    # A call that was made with no tools on offer gets no result, so it cannot go back.
    calls = message.tool_calls if kept.calls else None
    if text == message.text and calls == (message.tool_calls or None):
        return message
    others: Sequence[Content] = [part for part in message.content_list if not isinstance(part, ContentText)]
    content = [*others, ContentText(text=text)] if others else text
    return ChatMessageAssistant(content=content, tool_calls=calls, model=message.model)
