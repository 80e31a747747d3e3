"""An episode as a chat, under one of the three protocols."""

from collections.abc import Sequence
from typing import Any, Literal

from inquiry_eval.chat.examples import Example
from inquiry_eval.chat.messages import Message, ToolCall
from inquiry_eval.chat.opening import opening
from inquiry_eval.chat.replies import read_reply
from inquiry_eval.chat.tool_calls import TOOLS, call_for, read_call, tool_schemas
from inquiry_eval.chat.wording import Wording
from inquiry_eval.environment.engine import Episode
from inquiry_eval.environment.rehearsal import Manner
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import Ask
from inquiry_eval.steps import Calculate, Hypothesis, Offer, Step, Thought, Unusable, is_learners

Protocol = Literal["text", "tools", "single_prompt"]
PROTOCOLS = ("text", "tools", "single_prompt")

# Templates need the roles to alternate, so a reply from which nothing was taken leaves this behind.
_NOTHING_TAKEN = "(no step)"
_RECORDED = "Recorded."


class Conversation:
    """Drive it with `while messages := chat.request(): chat.reply(text)`.

    There is no system message and the roles alternate, which every chat template accepts. Under `text`
    and `tools` messages are only ever added, so a server can reuse all its earlier work.
    """

    def __init__(
        self,
        episode: Episode,
        protocol: Protocol,
        manner: Manner,
        examples: Sequence[Example],
        facts: Sequence[str],
    ) -> None:
        self.episode = episode
        self._protocol = protocol
        notebook = episode.notebook
        self._wording = Wording(notebook, as_calls=protocol == "tools")
        self._opening = opening(episode, self._wording, manner, examples, facts)
        kinds = manner.kinds | ({Calculate} if episode.calculator else set())
        self.tools: list[dict[str, Any]] = (
            tool_schemas(kinds, notebook.inputs, notebook.output) if protocol == "tools" else []
        )
        self.messages = [Message("user", self._whole_prompt())]

    def request(self) -> list[Message] | None:
        """The messages to send to the model now; None once the episode is over."""
        return list(self.messages) if self.episode.ask() else None

    def reply(self, text: str, calls: Sequence[ToolCall] = (), *, cut_off: bool = False) -> None:
        """Takes the model's reply. `cut_off` says that it ran into the token limit."""
        ask, notebook = self.episode.ask(), self.episode.notebook
        if ask is None:
            raise InquiryError("The episode is over, so there is nothing to reply to.")
        known = len(notebook.steps)
        self.episode.answer(*self._offers(text, calls, ask, cut_off), cut_off=cut_off)
        news = notebook.steps[known:]
        if self._protocol == "single_prompt" and self.episode.ask():
            self.messages = [Message("user", self._whole_prompt())]
        else:
            self.messages += self._turn(news, known)

    def _offers(self, text: str, calls: Sequence[ToolCall], ask: Ask, cut_off: bool) -> list[Offer]:
        notebook = self.episode.notebook
        if not calls:
            # Small models copy whatever stands in their turn, and that copy is no Thought.
            text = "" if text.strip() == _NOTHING_TAKEN else text
            return read_reply(text, ask, notebook.inputs, notebook.output, cut_off)
        # Beside a real call, the text is the reasoning behind it, whatever actions it speaks of.
        written = read_reply(text, Ask({Thought}), notebook.inputs, notebook.output)
        called = [read_call(call) for call in (calls[:-1] if cut_off else calls)]
        kept = (Thought,) if any(isinstance(call, Hypothesis) for call in called) else (Thought, Hypothesis)
        return [*(offer for offer in written if isinstance(offer, kept)), *called]

    def _whole_prompt(self) -> str:
        steps = self.episode.notebook.steps
        history = self._wording.steps(steps)
        heading = self.episode.notebook.prompt("history") if self._protocol == "single_prompt" else ""
        return _joined(self._opening, history and f"{heading}\n{history}".strip(), self._next_request(steps))

    def _next_request(self, news: Sequence[Step]) -> str:
        ask = self.episode.ask()
        if ask is None:
            return ""
        correction = self._wording.correction(news[-1]) if news and isinstance(news[-1], Unusable) else ""
        return f"{correction}\n{self._wording.request(ask)}".strip()

    def _turn(self, news: Sequence[Step], known: int) -> list[Message]:
        """What was taken from the reply, then the environment's answers and the next request."""
        wording = self._wording
        said: list[Step] = []
        calls: list[ToolCall] = []
        results: list[list[Step]] = [[]]
        for number, step in enumerate(news, known):
            if not is_learners(step):
                results[-1].append(step)
            elif wording.as_calls and type(step) in TOOLS and not isinstance(news[0], Unusable):
                results += [[]] if calls else []
                calls.append(call_for(step, f"call{number:05d}"))  # nine characters, as Mistral requires
            elif not (wording.as_calls and type(step) in TOOLS):
                said.append(step)
        text, request = wording.steps(said), self._next_request(news)
        if not calls:
            answer = _joined(wording.steps(results[0]), request)
            return [
                Message("assistant", text or _NOTHING_TAKEN),
                *([Message("user", answer)] if answer else []),
            ]
        # The request rides in the last result: some templates refuse a user turn after a tool's.
        answers = [wording.steps(steps) or _RECORDED for steps in results]
        answers[-1] = _joined(answers[-1], request)
        return [
            Message("assistant", text, tuple(calls)),
            *(Message("tool", answer, answers=call) for call, answer in zip(calls, answers, strict=True)),
        ]


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
