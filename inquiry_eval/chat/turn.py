"""One reply: the steps that it offers, and which of its tool calls each one came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.reading.calls import read_call
from inquiry_eval.chat.reading.reasoning import without_reasoning
from inquiry_eval.chat.reading.replies import read_reply
from inquiry_eval.environment.engine import Episode, Errand
from inquiry_eval.environment.selection import kind_of
from inquiry_eval.equations.syntax.numbers import show_observed
from inquiry_eval.guides.moves import Ask
from inquiry_eval.steps import Hypothesis, Offer, Step, Thought


@dataclass
class Turn:
    """A call's *place* is its index among the reply's calls."""

    first_step: int = 0
    text: str = ""
    calls: Sequence[ToolCall] = ()
    starts: dict[int, int] = field(default_factory=dict)
    """For the place of each call that was carried out, the index of its step in the episode."""
    observed: Sequence[str] = ()
    """The observations that the learner had been shown, if the reply may quote any."""
    _kinds: Sequence[type] = ()

    def offers(self, episode: Episode, ask: Ask, cut_off: bool) -> list[Offer]:
        """Reads the reply as steps. If it was cut off, its last call may be incomplete, and is dropped."""
        inputs, output = episode.notebook.inputs, episode.notebook.output
        if not self.calls:
            if "{" in self.text:
                seen = episode.notebook.observations
                self.observed = [show_observed(one.values, output, one.result) for one in seen]
            return read_reply(self.text, ask, inputs, output, cut_off, self.observed)
        called = [read_call(call, episode.tool_caps) for call in (self.calls[:-1] if cut_off else self.calls)]
        self._kinds = [kind_of(offer) for offer in called]
        # Beside a real call, the text is the reasoning behind it, whatever actions it speaks of.
        beside = read_reply(self.text, Ask({Thought}), inputs, output)
        uncalled = {Thought, Hypothesis} - set(self._kinds)
        return [*(offer for offer in beside if type(offer) in uncalled), *called]

    def as_written(self) -> str:
        parts = [without_reasoning(self.text).strip() or self.text, *map(str, self.calls)]
        return "\n".join(filter(None, parts))

    def place_of(self, errand: Errand) -> int | None:
        """The call that a step came from, if any. Steps are taken in order, so it is the next of its kind."""
        untaken = (place for place in range(len(self._kinds)) if place not in self.starts)
        return next((place for place in untaken if isinstance(errand, self._kinds[place])), None)

    def steps_of(self, place: int, steps: Sequence[Step]) -> Sequence[Step]:
        """What came of one call. The first also gets whatever came before any call was carried out."""
        later = (start for other, start in self.starts.items() if other > place)
        end = min(later, default=len(steps))
        return steps[self.first_step if place == 0 else self.starts.get(place, end) : end]
