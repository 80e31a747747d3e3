"""Puts an agent's tool calls, which come one at a time, back into the replies that they were part of."""

from collections.abc import Sequence
from dataclasses import dataclass

from inspect_ai.event import ModelEvent
from inspect_ai.tool import ToolError

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.inspect_ext.playing.messages import calls_of
from inquiry_eval.inspect_ext.servers.caller import was_cut_off
from inquiry_eval.inspect_ext.servers.outages import check_nothing_dropped, model_calls

OVER = "The task is over."


@dataclass
class AgentReplies:
    """Finds each reply in the transcript, and has the conversation admit it whole at its first call."""

    chat: Conversation
    latest: ModelEvent | None = None
    calls: Sequence[ToolCall] = ()
    answered: int = 0
    """How many of the calls are dealt with."""

    async def result_of(self, call: ToolCall) -> str:
        chat = self.chat
        await self._admit_any_new_reply()
        unanswered = range(self.answered, len(self.calls))
        matches = (
            place
            for place in unanswered
            if (self.calls[place].name, self.calls[place].arguments) == (call.name, call.arguments)
        )
        place = next(matches, None)
        if place is None:  # no model made this call as it stands, so it is a reply of its own
            place = 0
            if not await self._admit("", [call], cut_off=False):
                raise ToolError(OVER)
        await chat.play_on(only=place)
        self.answered = place + 1
        result = chat.result_of(place)
        if self.answered < len(self.calls):
            return result
        if chat.episode.ask() is None:
            return f"{result}\n\n{OVER}"
        if chat.rejection:
            raise ToolError(result)
        return result

    async def close(self) -> str:
        """Refuses the calls that never ran. Returns the next request, if it was to go with one of them."""
        chat = self.chat
        await self._admit_any_new_reply()
        await chat.play_on(only=len(self.calls))
        is_owed, self.answered = self.answered < len(self.calls), len(self.calls)
        return chat.next_request() if is_owed else ""

    async def _admit_any_new_reply(self) -> None:
        offered = {schema["name"] for schema in self.chat.tools}
        # A model that has other tools, such as a monitor that approves calls, is not the learner.
        asked = (one for one in model_calls() if any(tool.name == "finish" for tool in one.tools))
        replies = [one for one in asked if not one.error and one.output.choices]
        if not replies or replies[-1] is self.latest:
            return
        check_nothing_dropped([one for one in replies if one.role is None])
        self.latest = latest = replies[-1]
        made = calls_of(latest.output.message)
        if ours := [call for call in made if call.name in offered]:
            await self._admit(latest.output.message.text, ours, was_cut_off(latest) and made[-1] is ours[-1])

    async def _admit(self, text: str, calls: Sequence[ToolCall], cut_off: bool) -> bool:
        """Closes the reply before, and returns whether the episode was still open to this one."""
        chat = self.chat
        await chat.play_on(only=len(self.calls))
        if chat.episode.ask() is None:
            return False
        chat.admit(text, calls, cut_off)
        self.calls, self.answered = calls, 0
        return True
