"""Counts the candidates: the members of the equation's family that still fit, after each observation."""

from dataclasses import dataclass
from itertools import pairwise
from math import log2

from inquiry_eval.environment.record import Record
from inquiry_eval.equations.families.candidates import TooManyCandidates
from inquiry_eval.equations.syntax.numbers import rounded
from inquiry_eval.equations.syntax.tree import Expression
from inquiry_eval.equations.world import Countable, World


@dataclass(frozen=True)
class Narrowing:
    """How the candidates fell in one episode."""

    counts: list[int]
    """The candidates before any observation, then after each."""
    best_counts: list[int]
    """For each observation, the fewest that the best available experiment would have left in its place."""
    rivals: list[Expression]
    """A few of those left at the end."""
    free: int = 0
    """The observations with which the world opened. They are a given, so every count is after them all."""

    @property
    def bits(self) -> list[float]:
        return [log2(before / after) for before, after in pairwise(self.counts)]

    @property
    def best_bits(self) -> list[float]:
        return [log2(before / after) for before, after in zip(self.counts, self.best_counts, strict=False)]


def narrowing_of(record: Record) -> Narrowing | None:
    """Counts the episode's candidates. It gives None if no family is known, or the family is too large."""
    try:
        if (left := record.equation.candidates(record.noise)) is None:
            return None
        free = len(record.equation.opening)
        counts, best_counts, best = [left.count] * (1 + free), [left.count] * free, 0
        for seen in record.experiments:
            # The truth always fits, so a lone candidate stays.
            after = left.after(seen.values, seen.result) if left.count > 1 else left
            if after.count == 0:
                return None
            best = best or (1 if after.count == 1 else _fewest_left(left, record.equation))
            counts.append(after.count)
            best_counts.append(min(best, after.count))
            # If the best probe singled out the truth, it does so among fewer candidates too.
            best = best if best == 1 or after.count == left.count else 0
            left = after
        return Narrowing(counts, best_counts, left.examples(3), free)
    except TooManyCandidates:
        return None


def _fewest_left(left: Countable, world: World) -> int:
    """The fewest candidates that one of the probe experiments would leave."""
    fewest = left.count
    for point in left.probes():
        fewest = min(fewest, left.after(point, rounded(world.value_at(point))).count)
        if fewest == 1:
            break
    return fewest
