"""Rewards that are exact, and need no judge."""

from contextlib import suppress
from math import log2
from typing import Any

from inquiry_eval.analysis.partial_credit import prediction
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.families.candidates import TooManyCandidates
from inquiry_eval.equations.world import Countable, World
from inquiry_eval.errors import InquiryError
from inquiry_eval.regimes.candidates import TOP_COUNTED_LEVEL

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
        self._left: Countable | None = None
        self._sifted = 0
        self._all_bits = 1.0

    def gained(self, record: Record) -> float:
        """For the observations since the last call."""
        observations, bits = record.experiments, 0.0
        if self._left is None:
            self._left = _whole_family(record.equation, record.noise)
            self._all_bits = log2(max(2, self._left.count))
        for number in range(self._sifted, len(observations)):
            seen, before = observations[number], self._left.count
            # An observation after which the candidates cannot be counted gains nothing.
            with suppress(TooManyCandidates):
                if before > 1 and (after := self._left.after(seen.values, seen.result)).count:
                    self._left = after
            is_new = all(earlier.values != seen.values for earlier in observations[:number])
            if number >= self._paid and is_new and seen.chosen_by == "learner":
                bits += log2(before / self._left.count)
        self._paid = self._sifted = len(observations)
        return bits / self._all_bits

    def __getstate__(self) -> dict[str, Any]:
        """A family's table is large, so a copy sifts it again."""
        return vars(self) | {"_left": None, "_sifted": 0}


def _whole_family(equation: World, noise: float) -> Countable:
    try:
        if (candidates := equation.candidates(noise)) is not None and candidates.count:
            return candidates
    except TooManyCandidates:
        raise InquiryError(
            "The family is too large for the reward information. Use fewer inputs, or levels up to "
            f"{TOP_COUNTED_LEVEL}."
        ) from None
    raise InquiryError(
        "The reward information needs a finite family at full precision, as regimes and core have. "
        "On the ladder, use prediction."
    )
