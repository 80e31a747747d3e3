"""An episode as a chat, under one of the three protocols."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from inquiry_eval.chat.messages import Message, ToolCall
from inquiry_eval.chat.reading.calls import read_call
from inquiry_eval.chat.reading.plain_text import storable
from inquiry_eval.chat.reading.reasoning import without_reasoning
from inquiry_eval.chat.reading.replies import read_reply, up_to_first_action
from inquiry_eval.chat.writing.opening import Briefing
from inquiry_eval.chat.writing.tool_calls import tool_schemas
from inquiry_eval.chat.writing.wording import Wording
from inquiry_eval.environment.engine import Episode, Errand
from inquiry_eval.environment.selection import kind_of
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import Ask, Poll
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Hypothesis, LearnerStep, Offer, Step, Thought, Unusable, is_learners

Helper = Callable[["Conversation", Errand], str | Sequence[str]]

RECORDED = "Recorded."
_NOT_CARRIED_OUT = "This call was not carried out."
# Chat templates need the roles to alternate. A model that copies this has still written no step.
_SILENCE = "..."
_SHOWN_OF_A_REJECTED_REPLY = 1_000


@dataclass
class _Turn:
    """A reply that has been admitted, and not yet answered."""

    first_step: int
    text: str
    calls: Sequence[ToolCall] = ()
    kinds_called: Sequence[type] = field(default_factory=list)


class Conversation:
    """Drive it with `while messages := chat.request(): chat.reply(text)`. `Lab.conversation` makes one.

    There is no system message and the roles alternate, which every chat template accepts. Under `text`
    and `tools` messages are only ever added, so a server can reuse all its earlier work.
    """

    def __init__(self, episode: Episode, briefing: Briefing, protocol: str, verbatim: bool) -> None:
        self.episode, self.briefing, self.protocol = episode, briefing, protocol
        self.keeps_replies = verbatim or protocol == "tools"
        """Whether a reply stays in the conversation as it was written, and not as the steps taken from it."""
        self.messages: list[Message] = []
        self._helper: Helper | None = None
        self._turn = _Turn(0, "")

    @property
    def wording(self) -> Wording:
        return Wording(self.episode.notebook, as_calls=self.protocol == "tools")

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The JSON schemas of the tools on offer; none unless the protocol is `tools`."""
        notebook = self.episode.notebook
        kinds = self.briefing.kinds(self.episode) if self.protocol == "tools" else set()
        return tool_schemas(kinds, notebook.inputs, notebook.output)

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
        self.admit(text, calls, cut_off)
        self._play_on()
        self.close_turn()

    def start(self, helper: Helper) -> None:
        """Plays up to the first request. `helper` carries out the errands, now and later."""
        self._helper = helper
        self._play_on()
        self.messages = [Message("user", self.whole_prompt())]

    # `reply` in its parts, for a driver that takes the steps and carries out the errands itself.

    def admit(self, text: str, calls: Sequence[ToolCall], cut_off: bool) -> None:
        ask, notebook = self.episode.ask(), self.episode.notebook
        if ask is None:
            raise InquiryError("The episode is over, so there is nothing to reply to.")
        text = storable(text)
        called = [read_call(call, self.episode.tools) for call in (calls[:-1] if cut_off else calls)]
        self._turn = _Turn(len(notebook.steps), text, calls, [kind_of(offer) for offer in called])
        offers: list[Offer]
        if calls:
            # Beside a real call, the text is the reasoning behind it, whatever actions it speaks of.
            beside = read_reply(text, Ask({Thought}), notebook.inputs, notebook.output)
            uncalled = {Thought, Hypothesis} - set(self._turn.kinds_called)
            offers = [*(offer for offer in beside if type(offer) in uncalled), *called]
        else:
            offers = read_reply(text, ask, notebook.inputs, notebook.output, cut_off)
        as_written = [without_reasoning(text).strip() or text, *map(str, calls)]
        self.episode.admit(offers, cut_off, "\n".join(filter(None, as_written)))

    def close_turn(self) -> None:
        """Adds the reply, then the environment's answers and the next request."""
        turn = self._turn
        news = self.episode.notebook.steps[turn.first_step :]
        if self.protocol == "single_prompt" and self.episode.ask():
            self.messages = [Message("user", self.whole_prompt())]
        elif turn.calls and self.protocol == "tools":
            self.messages += [Message("assistant", turn.text, tuple(turn.calls)), *self._results(news)]
        else:
            self.messages.append(Message("assistant", self._kept(turn.text, news)))
            if answer := self.answer_to(news):
                self.messages.append(Message("user", answer))

    def answer_to(self, news: Sequence[Step]) -> str:
        """The environment's side of these steps, and the next request."""
        return _joined(self.wording.answers(news), self._next_request(news))

    def whole_prompt(self) -> str:
        """The opening, the steps so far and the next request, as one message."""
        steps = self.episode.notebook.steps
        return self._prompt(self.wording, self._next_request(steps), self.protocol == "single_prompt")

    def poll_prompt(self, poll: Poll) -> str:
        wording = Wording(self.episode.notebook)
        return self._prompt(wording, wording.request(Ask({poll.kind}, poll.prompt)), with_heading=True)

    def polled_answers(self, poll: Poll, replies: Sequence[tuple[str, bool]]) -> list[str]:
        """The step asked for in each reply that has it. A reply is its text, and whether it was cut off."""
        notebook, answers = self.episode.notebook, []
        for text, cut_off in replies:
            for offer in read_reply(text, Ask({poll.kind}), notebook.inputs, notebook.output, cut_off):
                if isinstance(offer, Thought | Hypothesis) and isinstance(offer, poll.kind):
                    answers.append(offer.text if isinstance(offer, Thought) else offer.equation)
                    break
        return answers

    def _play_on(self) -> None:
        episode = self.episode
        while episode.errand or episode.waiting:
            if episode.errand and self._helper:
                episode.deliver(self._helper(self, episode.errand))
            else:
                episode.take()

    def _prompt(self, wording: Wording, request: str, with_heading: bool) -> str:
        notebook = self.episode.notebook
        history = wording.steps(notebook.steps)
        if history and with_heading:
            history = f"{notebook.prompt('history')}\n{history}".strip()
        return _joined(self.briefing.text(self.episode, wording), history, request)

    def _next_request(self, news: Sequence[Step]) -> str:
        ask = self.episode.ask()
        if ask is None:
            return ""
        correction = self.wording.correction(news[-1]) if news and isinstance(news[-1], Unusable) else ""
        has_experimented = any(seen.chosen_by == "learner" for seen in self.episode.notebook.observations)
        in_full = bool(correction) or not has_experimented or self.protocol == "single_prompt"
        return f"{correction}\n{self.wording.request(ask, in_full)}".strip()

    def _kept(self, text: str, news: Sequence[Step]) -> str:
        """What stands in the conversation for a reply. It never holds an invented Observation."""
        if self.keeps_replies:
            kept = up_to_first_action(text)
            return kept if kept.strip() or self.protocol != "tools" else _SILENCE
        if isinstance(news[0], Unusable):
            return (
                up_to_first_action(without_reasoning(text))[:_SHOWN_OF_A_REJECTED_REPLY].strip() or _SILENCE
            )
        return "\n".join(
            written(step) for step in news if isinstance(step, LearnerStep) and is_learners(step)
        )

    def _results(self, news: Sequence[Step]) -> list[Message]:
        """One for every call. Steps are taken in order, so each belongs to the next call of its kind."""
        turn = self._turn
        untaken = {} if isinstance(news[0], Unusable) else dict(enumerate(turn.kinds_called))
        steps_of: dict[int, list[Step]] = {place: [] for place in range(len(turn.calls))}
        taken, current = set(), 0
        for step in news:
            place = next((place for place, kind in untaken.items() if isinstance(step, kind)), None)
            if place is not None and is_learners(step):
                del untaken[place]
                taken.add(current := place)
            steps_of[current].append(step)
        results = [
            _joined("" if place in taken else _NOT_CARRIED_OUT, self.wording.answers(steps)) or RECORDED
            for place, steps in steps_of.items()
        ]
        # The request rides in the last result: some templates refuse a user turn after a tool's.
        results[-1] = _joined(results[-1], self._next_request(news))
        return [
            Message("tool", result, answers=call) for call, result in zip(turn.calls, results, strict=True)
        ]


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
