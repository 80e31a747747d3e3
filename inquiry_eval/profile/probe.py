"""Puts one item to a learner, corrects unusable replies, and keeps the record that is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from inquiry_eval import limits
from inquiry_eval.chat.messages import Message, ToolCall
from inquiry_eval.chat.reading.plain_text import storable
from inquiry_eval.chat.reading.reasoning import without_reasoning
from inquiry_eval.environment.record import End
from inquiry_eval.equations.grading import Grade, grade
from inquiry_eval.errors import InquiryError, Unreadable
from inquiry_eval.profile import answers
from inquiry_eval.profile.explore import share_of_best
from inquiry_eval.profile.items import Answer, Item
from inquiry_eval.profile.wording import form_of_reply, prompt_for, tool_for
from inquiry_eval.prompts import DEFAULTS, fill

FORMAT = 1
_SHOWN_OF_A_REJECTED_REPLY = 1_000


@dataclass(frozen=True)
class ProbeRecord:
    """An item, and what came of it. `end`, `limit` and `decoding` are as in an episode's record."""

    item: Item
    answer: Answer | None = None
    rejections: tuple[str, ...] = ()
    """Why each unusable reply was unusable."""
    end: End | None = None
    limit: str | None = None
    decoding: Mapping[str, float | None] = field(default_factory=dict, hash=False)

    @property
    def score(self) -> float:
        """From 0 to 1. No answer scores 0."""
        question, key, answer = self.item.question, self.item.key, self.answer
        if isinstance(answer, tuple) and isinstance(key, tuple):
            return share_of_best(question, answer, key)
        if isinstance(answer, str):
            return float(grade(answer, str(key), question.inputs, question.output) is Grade.CORRECT)
        return float(answer == key)

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **_STORED.dump_python(self, mode="json")}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "ProbeRecord":
        if data.get("format") != FORMAT:
            raise InquiryError(
                f"The item is stored in format {data.get('format')!r}, and this version reads format "
                f"{FORMAT}. Upgrade inquiry-eval."
            )
        return _STORED.validate_python(data)


_STORED = TypeAdapter(ProbeRecord)


class Probe:
    """Drive it with `while not probe.record.end: probe.reply(model(probe.messages))`."""

    def __init__(self, item: Item, protocol: str) -> None:
        self.record, self._protocol = ProbeRecord(item), protocol
        self.tools = [tool_for(item.question)] if protocol == "tools" else []
        self._prompt = prompt_for(item.question, bool(self.tools))
        self.messages = [Message("user", self._prompt)]

    def reply(self, text: str, calls: Sequence[ToolCall] = (), *, cut_off: bool = False) -> None:
        """Takes a reply. It ends the probe, unless it is unusable and may still be corrected."""
        record, text, question = self.record, storable(text), self.record.item.question
        try:
            self.record = replace(record, answer=answers.read(question, text, calls, cut_off), end="finished")
            return
        except Unreadable as problem:
            why = "it was cut off for length; be brief" if cut_off else str(problem)
        self.record = replace(record, rejections=(*record.rejections, why))
        if len(self.record.rejections) > limits.CORRECTIONS_PER_STEP:
            self.stop("cut_off" if cut_off else "format")
            return
        correction = (
            f"{fill(DEFAULTS['correction'], {'problem': why})} {form_of_reply(question, bool(self.tools))}"
        )
        if self._protocol == "single_prompt":
            self.messages = [Message("user", f"{self._prompt}\n\n{correction}")]
        elif calls and self.tools:
            self.messages.append(Message("assistant", text, tuple(calls)))
            self.messages += [Message("tool", correction, answers=call) for call in calls]
        else:
            # The end of a reply is kept, since its conclusion is there. Chat templates refuse an empty turn.
            kept = without_reasoning(text).strip()[-_SHOWN_OF_A_REJECTED_REPLY:] or "..."
            self.messages += [Message("assistant", kept), Message("user", correction)]

    def stop(self, why: End) -> None:
        """Ends the probe with no answer."""
        self.record = replace(self.record, end=self.record.end or why)
