"""An episode as a chat, under one of the three protocols. This is the one driver of every episode."""

from collections.abc import Coroutine, Sequence
from typing import Any

from inquiry_eval.chat.messages import Message, ToolCall
from inquiry_eval.chat.outside import Outside
from inquiry_eval.chat.reading.plain_text import storable
from inquiry_eval.chat.reading.reasoning import without_reasoning
from inquiry_eval.chat.reading.replies import read_reply, up_to_first_action
from inquiry_eval.chat.turn import Turn
from inquiry_eval.chat.writing.opening import Briefing
from inquiry_eval.chat.writing.tool_calls import call_for, tool_schemas
from inquiry_eval.chat.writing.wording import Wording
from inquiry_eval.environment.engine import Episode, Errand
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import LEARNER, Ask, Consult, Poll
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Hint, Hypothesis, LearnerStep, Step, Thought, ToolUse, Unusable, is_learners

RECORDED = "Recorded."
_NOT_CARRIED_OUT = "This call was not carried out."
# Chat templates need the roles to alternate. A model that copies this has still written no step.
_SILENCE = "..."
_SHOWN_OF_A_REJECTED_REPLY = 1_000


class Conversation:
    """Drive it with `while messages := chat.request(): chat.reply(text)`. `Lab.conversation` makes one.

    There is no system message and the roles alternate, which every chat template accepts. Under `text`
    and `tools` messages are only ever added, so a server can reuse all its earlier work.
    """

    def __init__(
        self, episode: Episode, briefing: Briefing, protocol: str, verbatim: bool, outside: Outside
    ) -> None:
        self.episode, self.briefing, self.protocol = episode, briefing, protocol
        self.keeps_replies = verbatim or protocol == "tools"
        """Whether a reply stays in the conversation as it was written, and not as the steps taken from it."""
        self.wording = Wording(episode.notebook, as_calls=protocol == "tools")
        self.messages: list[Message] = []
        self._outside = outside
        self._turn = Turn()
        self._explained: set[type] = set()
        """The kinds of step whose rules the learner has been given."""

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The JSON schemas of the tools on offer now; none unless the protocol is `tools`."""
        if self.protocol != "tools":
            return []
        notebook = self.episode.notebook
        return tool_schemas(
            self.briefing.kinds(self.episode), notebook.inputs, notebook.output, notebook.choices
        )

    def request(self) -> list[Message] | None:
        """The messages to send to the model now; None once the episode is over."""
        return list(self.messages) if self.episode.ask() else None

    def reply(self, text: str, calls: Sequence[ToolCall] = (), *, cut_off: bool = False) -> None:
        """Takes the model's reply.

        Args:
            text: What it wrote.
            calls: Its tool calls, under the protocol `tools`.
            cut_off: Whether it ran into the token limit.
        """
        run_now(self.play(text, calls, cut_off))

    async def start(self) -> None:
        """Plays up to the first request, and words the first message."""
        await self.play_on()
        self._start_afresh()

    async def play(self, text: str, calls: Sequence[ToolCall], cut_off: bool) -> None:
        """As `reply`, for an outside that must be waited for."""
        self.admit(text, calls, cut_off)
        await self.play_on()
        self._add_messages()

    def admit(self, text: str, calls: Sequence[ToolCall], cut_off: bool) -> None:
        """Gives a reply to the episode. The steps of a reply with tool calls wait for `play_on`."""
        ask = self.episode.ask()
        if ask is None:
            raise InquiryError("The episode is over, so there is nothing to reply to.")
        self._turn = turn = Turn(len(self.episode.notebook.steps), storable(text), calls)
        offers = turn.offers(self.episode, ask, cut_off)
        self.episode.answer(*offers, cut_off=cut_off, reply=turn.as_written(), one_by_one=bool(calls))

    async def play_on(self, only: int | None = None) -> None:
        """Carries out the episode's errands until it has none.

        Args:
            only: For an agent, which makes a reply's calls one at a time: the place of the call in hand.
                A later call waits, and an earlier one that the agent did not make is refused.
        """
        while errand := self.episode.errand:
            place = self._turn.place_of(errand)
            if place is None or only is None or place == only:
                await self._carry_out(errand, place)
            elif place > only:
                return
            else:
                self.episode.deliver(Unusable(f"the call to {self._turn.calls[place].name} did not run"))

    def result_of(self, place: int) -> str:
        """The result of one call of the latest reply. Providers refuse a call that has none."""
        turn = self._turn
        answers = self.wording.answers(turn.steps_of(place, self.episode.notebook.steps))
        result = _joined("" if place in turn.starts else _NOT_CARRIED_OUT, answers) or RECORDED
        # The request rides in the last result: some templates refuse a user turn after a tool's.
        return _joined(result, self.next_request()) if place == len(turn.calls) - 1 else result

    @property
    def rejection(self) -> Unusable | None:
        """Why the latest reply, or the rest of it, was not taken."""
        return next((step for step in self._news() if isinstance(step, Unusable)), None)

    def next_request(self) -> str:
        """Any correction, the rule for any step that is new to the learner, and the guide's request."""
        ask = self.episode.ask()
        if ask is None:
            return ""
        news = [step for step in self._news() if not isinstance(step, Hint)]
        correction = self.wording.correction(news[-1]) if news and isinstance(news[-1], Unusable) else ""
        rules = self.briefing.rules_for(ask.kinds - self._explained, self.episode, self.wording)
        self._explained |= ask.kinds
        has_experimented = any(seen.chosen_by == "learner" for seen in self.episode.notebook.observations)
        in_full = bool(correction or rules) or not has_experimented or self.protocol == "single_prompt"
        return "\n".join(filter(None, [correction, *rules, self.wording.request(ask, in_full)]))

    async def _carry_out(self, errand: Errand, place: int | None) -> None:
        episode, outside = self.episode, self._outside
        known = len(episode.notebook.steps)

        def take(result: str = "") -> str:
            if place is not None:
                self._turn.starts[place] = known
            episode.deliver(result)
            return self.wording.answers(episode.notebook.steps[known:]) or RECORDED

        if isinstance(errand, Consult):
            text, _ = await outside.ask(errand.role, errand.prompt)
            episode.deliver(storable(without_reasoning(text)).strip())
        elif isinstance(errand, Poll):
            episode.deliver(await self._polled(errand))
        elif isinstance(errand, ToolUse):
            take(await outside.use(errand, episode.notebook))
        elif place is None:
            take()
        elif refusal := await outside.allow(call_for(errand, self._turn.calls[place].id), take):
            episode.deliver(
                Unusable(f"the call to {self._turn.calls[place].name} was not allowed: {refusal}")
            )

    async def _polled(self, poll: Poll) -> list[str]:
        """Asks the learner several times outside the chat, and returns each reply's step of that kind."""
        notebook, ask, answers = self.episode.notebook, Ask({poll.kind}, poll.prompt), []
        wording = Wording(notebook)
        prompt = self._prompt(wording, wording.request(ask), with_heading=True)
        for number in range(poll.count):
            text, cut_off = await self._outside.ask(LEARNER, prompt, (number, poll.temperature))
            for offer in read_reply(text, ask, notebook.inputs, notebook.output, cut_off):
                if isinstance(offer, Thought | Hypothesis) and isinstance(offer, poll.kind):
                    answers.append(offer.text if isinstance(offer, Thought) else offer.equation)
                    break
        return answers

    def _news(self) -> Sequence[Step]:
        return self.episode.notebook.steps[self._turn.first_step :]

    def _start_afresh(self) -> None:
        """Makes the opening, the steps so far and the next request the only message."""
        self._explained = self.briefing.kinds(self.episode)
        prompt = self._prompt(self.wording, self.next_request(), self.protocol == "single_prompt")
        self.messages = [Message("user", prompt)]

    def _add_messages(self) -> None:
        """Adds the reply, then the environment's answers and the next request."""
        turn = self._turn
        if self.protocol == "single_prompt" and self.episode.ask():
            self._start_afresh()
        elif turn.calls and self.protocol == "tools":
            self.messages.append(Message("assistant", turn.text, tuple(turn.calls)))
            for place, call in enumerate(turn.calls):
                self.messages.append(Message("tool", self.result_of(place), answers=call))
        else:
            news = self._news()
            self.messages.append(Message("assistant", self._kept(turn.text, news)))
            if answer := _joined(self.wording.answers(news), self.next_request()):
                self.messages.append(Message("user", answer))

    def _prompt(self, wording: Wording, request: str, with_heading: bool) -> str:
        notebook = self.episode.notebook
        history = wording.steps(notebook.steps)
        if history and with_heading:
            history = f"{notebook.prompt('history')}\n{history}".strip()
        return _joined(self.briefing.text(self.episode, wording), history, request)

    def _kept(self, text: str, news: Sequence[Step]) -> str:
        """What stands in the conversation for a reply. It never holds an invented Observation."""
        if self.keeps_replies:
            kept = up_to_first_action(text, self._turn.observed)
            return kept if kept.strip() or self.protocol != "tools" else _SILENCE
        if isinstance(news[0], Unusable):
            return (
                up_to_first_action(without_reasoning(text))[:_SHOWN_OF_A_REJECTED_REPLY].strip() or _SILENCE
            )
        return "\n".join(
            written(step) for step in news if isinstance(step, LearnerStep) and is_learners(step)
        )


def run_now(work: Coroutine[Any, Any, None]) -> None:
    """Runs a coroutine that never waits. It needs no event loop, so it also works inside a running one."""
    try:
        work.send(None)
    except StopIteration:
        return
    raise InquiryError("This conversation waits for a model, so await its play() in place of reply().")


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
