"""Counts the candidates: the members of the equation's family that still fit, after each observation."""

from dataclasses import dataclass
from itertools import islice, pairwise
from math import log2

from inquiry_eval.environment.record import Record
from inquiry_eval.equations.families.candidates import Candidates, TooManyCandidates, probes
from inquiry_eval.equations.syntax.numbers import rounded
from inquiry_eval.equations.syntax.tree import Expression


@dataclass(frozen=True)
class Narrowing:
    """How the candidates fell in one episode."""

    counts: list[int]
    """The candidates before any observation, then after each."""
    best_counts: list[int]
    """For each observation, the fewest that the best available experiment would have left in its place."""
    rivals: list[Expression]
    """A few of those left at the end."""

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
        counts, best_counts, best = [len(left)], [], 0
        for seen in record.observations:
            # The truth always fits, so a lone candidate stays.
            after = left.after(seen.values, seen.result) if len(left) > 1 else left
            if len(after) == 0:
                return None
            best = best or (1 if len(after) == 1 else _fewest_left(left, record))
            counts.append(len(after))
            best_counts.append(min(best, len(after)))
            # If the best probe singled out the truth, it does so among fewer candidates too.
            best = best if best == 1 or len(after) == len(left) else 0
            left = after
    except TooManyCandidates:
        return None
    return Narrowing(counts, best_counts, list(islice(left, 3)))


def _fewest_left(left: Candidates, record: Record) -> int:
    """The fewest candidates that one of the fixed probe experiments would leave."""
    fewest = len(left)
    for point in probes(record.equation.inputs):
        fewest = min(fewest, len(left.after(point, rounded(record.equation.value_at(point)))))
        if fewest == 1:
            break
    return fewest
