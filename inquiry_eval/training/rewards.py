"""Rewards that are exact, and need no judge."""

from contextlib import suppress
from math import log2
from typing import Any

from inquiry_eval.analysis.partial_credit import prediction
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.families.candidates import Candidates, TooManyCandidates
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError

REWARDS = ("solved", "information", "prediction")


def check_reward(reward: str, equation: World) -> None:
    """Raises `InquiryError` if equations like this one cannot give that reward."""
    if reward == "prediction" and {*equation.ranges, *equation.choices} != set(equation.inputs):
        raise InquiryError("The reward prediction needs a range for every input, as the ladder has.")
    if reward == "information":
        _whole_family(equation, noise=0)


def final_reward(reward: str, record: Record) -> float:
    if record.outcome == "correct":
        return 1.0
    return prediction(record.equation, record.answer) if reward == "prediction" else 0.0


class Information:
    """Pays for the bits that the learner's new points gain, as a share of all the bits in the family."""

    def __init__(self) -> None:
        self._paid = 0
        self._left: Candidates | None = None
        self._sifted = 0
        self._all_bits = 1.0

    def gained(self, record: Record) -> float:
        """For the observations since the last call."""
        observations, bits = record.observations, 0.0
        if self._left is None:
            self._left = _whole_family(record.equation, record.noise)
            self._all_bits = log2(len(self._left))
        for number in range(self._sifted, len(observations)):
            seen, before = observations[number], len(self._left)
            # Values so extreme that floats cannot sift the family gain nothing.
            with suppress(TooManyCandidates):
                self._left = self._left.after(seen.values, seen.result) if before > 1 else self._left
            is_new = all(earlier.values != seen.values for earlier in observations[:number])
            if number >= self._paid and is_new and seen.chosen_by == "learner":
                bits += log2(before / len(self._left))
        self._paid = self._sifted = len(observations)
        return bits / self._all_bits

    def __getstate__(self) -> dict[str, Any]:
        """A family's table is large, so a copy sifts it again."""
        return vars(self) | {"_left": None, "_sifted": 0}


def _whole_family(equation: World, noise: float) -> Candidates:
    try:
        candidates = equation.candidates(noise)
    except TooManyCandidates:
        raise InquiryError("The family is too large for the reward information. Use fewer inputs.") from None
    if candidates is None:
        raise InquiryError(
            "The reward information needs a finite family at full precision, as core and full have. "
            "On the ladder, use prediction."
        )
    return candidates
