"""The members of a family that still fit, observation by observation.

All members are evaluated at once in floating point, with a bound on each one's error. Only those that
the bound leaves in doubt are evaluated exactly, so the result is that of exact arithmetic throughout.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inquiry_eval import limits
from inquiry_eval.equations.families.members import Either, Family, Inputs, Leaf, Members, members
from inquiry_eval.equations.numeric.evaluation import Point, evaluate
from inquiry_eval.equations.numeric.fitting import NOISE_SIGMAS, could_show, rounding_of
from inquiry_eval.equations.syntax.tree import Expression
from inquiry_eval.seeding import seeded_below, shuffled

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]

_EPSILON = 2.0**-52
_FLOAT_SAFE = 1e30
_MOST_EXACT_CHECKS = 50_000
_CACHED_VALUES = 1_000_000
_PROBES = 16


class TooManyCandidates(Exception):
    """The family, or the part of it that needs exact arithmetic, is too large to go through."""


class _Table:
    """Evaluates every member of a family at once, by turning its grammar into a few steps over arrays."""

    def __init__(self, root: Members, inputs: Inputs) -> None:
        self._inputs = inputs
        self._leaves: list[tuple[int, Expression]] = []
        self._slots = 0
        self._placed: dict[int, tuple[int, Indices]] = {}
        self._pending: dict[tuple[int, str], list[tuple[Indices, Indices, Indices]]] = defaultdict(list)
        self._members = self._place(root)[1]
        self._steps: list[tuple[Any, ...]] = [
            (operator, *map(np.concatenate, zip(*parts, strict=True)))
            for (_, operator), parts in sorted(self._pending.items())
        ]
        del self._placed, self._pending
        self.size = root.size
        self.member = lru_cache(maxsize=4096)(root.member)
        self.values = lru_cache(maxsize=max(1, _CACHED_VALUES // root.size))(self._values)

    def _place(self, node: Members) -> tuple[int, Indices]:
        """The node's depth, and the slot of each of its members."""
        if id(node) in self._placed:
            return self._placed[id(node)]
        if isinstance(node, Either):
            depths, parts = zip(*map(self._place, node.options), strict=True)
            depth, slots = max(depths), np.concatenate(parts)
        else:
            depth, slots = 0, np.arange(self._slots, self._slots + node.size, dtype=np.int32)
            self._slots += node.size
            if isinstance(node, Leaf):
                self._leaves.append((int(slots[0]), node.expression))
            else:
                (left_depth, left), (right_depth, right) = self._place(node.left), self._place(node.right)
                depth = 1 + max(left_depth, right_depth)
                self._pending[depth, node.operator].append(
                    (slots, left.repeat(len(right)), np.tile(right, len(left)))
                )
        self._placed[id(node)] = depth, slots
        return depth, slots

    def _values(self, inputs: tuple[Fraction, ...]) -> tuple[Floats, Floats]:
        """Each member's value, NaN if undefined, and a bound on its error, which is not finite if unknown."""
        if any(value and not 1 / _FLOAT_SAFE < abs(value) < _FLOAT_SAFE for value in inputs):
            return np.zeros(self.size), np.full(self.size, np.inf)
        point = dict(zip(self._inputs, inputs, strict=True))
        values, errors = np.empty(self._slots), np.empty(self._slots)
        for slot, leaf in self._leaves:
            values[slot] = number = float(evaluate(leaf, point) or 0)
            errors[slot] = abs(number) * _EPSILON
        # No member's denominator can pass this bound, so a value nearer 0 than its inverse is exactly 0.
        smallest = 1 / (18 * math.prod(18 * max(abs(v.numerator), v.denominator) for v in inputs))
        with np.errstate(all="ignore"):
            for operator, slots, left, right in self._steps:
                values[slots], errors[slots] = _combine(
                    operator, values[left], errors[left], values[right], errors[right], smallest
                )
        return values[self._members], errors[self._members]


def _combine(
    operator: str, a: Floats, a_error: Floats, b: Floats, b_error: Floats, smallest: float
) -> tuple[Floats, Floats]:
    """The values of `a operator b`, and a bound on their errors."""
    if operator == "*":
        value = a * b
        return value, abs(a) * b_error + (abs(b) + b_error) * a_error + abs(value) * _EPSILON
    if operator == "/":
        room = abs(b) - b_error
        undefined = np.isnan(a) | np.isnan(b) | ((b == 0) & (b_error == 0))
        value = np.where(undefined, np.nan, np.where(room > 0, a / b, 0))
        return value, np.where(
            room > 0, (a_error + abs(value) * b_error) / room + abs(value) * _EPSILON, np.inf
        )
    value = a + b if operator == "+" else a - b
    error = a_error + b_error + abs(value) * _EPSILON
    zero = abs(value) + error < smallest
    value[zero] = error[zero] = 0
    return value, error


@lru_cache(maxsize=12)
def _table(family: Family, inputs: Inputs) -> _Table:
    # Counting the members of a family with more inputs would itself take long.
    if len(inputs) - family.distractors > 8 or math.comb(len(inputs), family.distractors) > 1000:
        raise TooManyCandidates
    root = members(family, inputs)
    if root.size > limits.FAMILY_MEMBERS:
        raise TooManyCandidates
    return _Table(root, inputs)


@dataclass(frozen=True, eq=False)
class Candidates:
    """The members of a family that fit the observations so far. Start with `of`, and narrow with `after`."""

    _table: _Table
    _inputs: Inputs
    _noise: float
    _indices: Indices | None = None  # None stands for all

    @classmethod
    def of(cls, family: Family, inputs: Inputs, noise: float = 0.0) -> "Candidates":
        return cls(_table(family, inputs), inputs, noise)

    def __len__(self) -> int:
        return self._table.size if self._indices is None else len(self._indices)

    def __iter__(self) -> Iterator[Expression]:
        return (self._table.member(int(index)) for index in self._all())

    @property
    def count(self) -> int:
        return len(self)

    def examples(self, most: int) -> list[Expression]:
        return list(islice(self, most))

    def probes(self) -> tuple[Point, ...]:
        return probes(self._inputs)

    def after(self, point: Point, shown: Fraction | None) -> "Candidates":
        """The candidates that could have shown this value at this point."""
        indices = self._all()
        if len(indices) <= max(2, self._table.size // 300):
            keep, doubtful = np.zeros(len(indices), bool), np.ones(len(indices), bool)
        else:
            keep, doubtful = self._sift(*self._values_at(point), shown)
        if np.count_nonzero(doubtful) > _MOST_EXACT_CHECKS:
            raise TooManyCandidates
        for position in np.flatnonzero(doubtful):
            keep[position] = could_show(
                evaluate(self._table.member(int(indices[position])), point), shown, self._noise
            )
        return replace(self, _indices=indices[keep])

    def values(self, point: Point) -> Floats:
        """Each candidate's value at the point, in floating point. It is NaN where undefined."""
        return self._values_at(point)[0]

    def information(self, point: Point) -> float:
        """About how many bits an experiment at this point is expected to give."""
        values = self.values(point)[:: 1 + len(self) // 20_000]
        with np.errstate(all="ignore"):
            if self._noise:
                outcomes = (
                    np.floor(np.log(abs(values)) / (2 * NOISE_SIGMAS * self._noise)) + np.sign(values) / 4
                )
            else:
                outcomes = np.where(
                    abs(values) < 0.1,
                    np.round(np.log(abs(values)), 5) * 1e6 * np.sign(values),
                    values.round(6),
                )
        shares = np.unique(outcomes, return_counts=True)[1] / len(values)
        return float(-(shares * np.log2(shares)).sum())

    def _all(self) -> Indices:
        return np.arange(self._table.size, dtype=np.int32) if self._indices is None else self._indices

    def _values_at(self, point: Point) -> tuple[Floats, Floats]:
        if len(self) <= self._table.size // 3000:
            exact = np.array(
                [np.nan if (v := evaluate(member, point)) is None else float(v) for member in self]
            )
            return exact, abs(exact) * _EPSILON
        values, errors = self._table.values(tuple(point[name] for name in self._inputs))
        return (values, errors) if self._indices is None else (values[self._indices], errors[self._indices])

    def _sift(
        self, values: Floats, errors: Floats, shown: Fraction | None
    ) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Two masks: the candidates that surely fit, and those that rounding errors leave in doubt."""
        undefined = np.isnan(values)
        unknown = ~undefined & ~np.isfinite(errors)
        if shown is None or unknown.all():
            return undefined, unknown
        target = float(shown)
        # Just below a power of ten, values are rounded one place further on.
        inner, outer = (
            float(rounding_of(shown * share)) if shown else 0.0 for share in (Fraction(99, 100), 1)
        )
        with np.errstate(all="ignore"):
            spread = NOISE_SIGMAS * self._noise if shown else 0.0
            distance = abs(values - target) - spread * abs(values)
            margin = 4 * (errors + _EPSILON * (abs(target) + abs(values)))
            keep = distance + margin <= inner * (1 - 1e-9)
            return keep, unknown | (~keep & (distance - margin <= outer * (1 + 1e-9)))


@lru_cache(maxsize=64)
def probes(inputs: Inputs) -> tuple[Point, ...]:
    """Experiments to choose among: primes, which keep terms apart, and small values, which noise needs."""
    primes = [number for number in range(11, 400) if all(number % smaller for smaller in range(2, number))]
    points = []
    for index in range(_PROBES):
        if index % 2:
            small = (Fraction(seeded_below(15, "probe", index, place) + 1, 4) for place in range(len(inputs)))
            values = [value * (-1) ** seeded_below(2, index, place) for place, value in enumerate(small)]
        else:
            values = list(map(Fraction, shuffled(primes[: 26 + 3 * index], "probe", index)))
        points.append(dict(zip(inputs, values, strict=False)))
    return tuple(points)
