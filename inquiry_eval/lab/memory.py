"""Carries what the debriefs of one run said into the notebooks of another."""

from collections.abc import Sequence

from inquiry_eval.environment.record import Record
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError
from inquiry_eval.steps import Thought


class Memory:
    """The Thoughts in the debriefs of earlier episodes, in order. Every new episode gets the same ones."""

    def __init__(self, records: Sequence[Record] | None) -> None:
        said = (step for record in records or () for step in record.debrief if isinstance(step, Thought))
        self.lessons = tuple(thought.text for thought in said if thought.text)
        if records is not None and not self.lessons:
            raise InquiryError(
                "memory: no episode there has a debrief with a Thought, so nothing is remembered."
            )
        self._learned_on = {record.equation.signature: record.equation.name for record in records or ()}

    def check_unseen(self, equation: World) -> None:
        """Raises `InquiryError` if a lesson could give this equation away, under any names or arrangement."""
        if self._learned_on and (earlier := self._learned_on.get(equation.signature)) is not None:
            raise InquiryError(
                f"memory: it has an episode on {earlier}, which is the same equation as {equation.name}. "
                "Learn with split=train, and run with split=test."
            )
