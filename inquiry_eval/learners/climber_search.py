"""Sparse regression: finds a short sum of simple terms, with whole coefficients, that fits rounded data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import mul

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Factor = tuple[str | None, int, int]
"""A function or None, the number that multiplies its input, and the exponent of the result."""
Term = tuple[tuple[int, Factor], ...]
"""A product, as the place of each input in it and what is done to that input."""

# The cost of a factor stands for how unlikely it is.
_POWERS: dict[Factor, float] = {
    (None, 1, power): cost for power, cost in {1: 1, -1: 1.5, 2: 2, -2: 2.5, 3: 2.5, -3: 3, 4: 4}.items()
}
_CALLS: dict[Factor, float] = {
    **{(function, 1, 1): 1.5 for function in ("sqrt", "log", "exp", "sin", "cos")},
    **{(function, 1, -1): 2.5 for function in ("sqrt", "exp")},
    **{(function, times, 1): 3 for function in ("sin", "cos") for times in (2, 3, 4)},
}
_LIBRARY_SIZE = 400
_BEAM_WIDTH = 300
_CHECKED_OF_EACH_SIZE = 8
_LARGEST_SHARE = 1e12
_MOST_TERMS = 5
_OUTER_POWERS = (1, -1, 3)  # a square is found multiplied out
_OUTER_FACTORS = range(1, 6)


@dataclass(frozen=True)
class Formula:
    """`factor * (sum of coefficient * term) ** power`."""

    factor: int
    terms: tuple[tuple[int, Term], ...]
    power: int


def formulas(points: Floats, results: Floats, tolerance: float) -> Iterator[Formula]:
    """Formulas within the relative `tolerance` of every result, roughly the simplest first.

    Args:
        points: One row for each observation, and one column for each input.
        results: The outputs, none of them 0.
        tolerance: What rounding and noise allow.
    """
    for with_functions in (False, True):
        terms, costs = _library(points.shape[1], with_functions)
        columns = _columns(terms, points)
        for power in _OUTER_POWERS:
            # As shares of what the sum must come to, so that every error is relative.
            with np.errstate(all="ignore"):
                shares = columns / (np.sign(results) * np.abs(results) ** (1 / power))
            largest = np.abs(shares).max(axis=1)
            usable = np.flatnonzero((largest > 1 / _LARGEST_SHARE) & (largest < _LARGEST_SHARE))
            for chosen in _promising(shares[usable], costs[usable], tolerance):
                places = usable[chosen]
                if found := _with_whole_numbers(
                    shares[places], [terms[at] for at in places], power, tolerance
                ):
                    yield found


def _with_whole_numbers(shares: Floats, terms: list[Term], power: int, tolerance: float) -> Formula | None:
    """The least-squares fit of these terms, if it still fits when its numbers are rounded."""
    fitted = np.linalg.lstsq(shares.T, np.ones(shares.shape[1]), rcond=None)[0]
    for factor in _OUTER_FACTORS:
        whole = np.rint(fitted / factor ** (1 / power))
        total = whole @ shares
        if whole.all() and total.all() and (np.abs(factor * total**power - 1) <= tolerance).all():
            return Formula(factor, tuple(zip(map(int, whole), terms, strict=True)), power)
    return None


def _promising(rows: Floats, costs: Floats, tolerance: float) -> Iterator[NDArray[np.intp]]:
    """A beam search for the few rows that, in some mixture, come to 1 everywhere."""
    count = rows.shape[1]
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    close_enough = count * tolerance**2
    beam = np.empty((1, 0), dtype=np.intp)
    for size in range(1, min(_MOST_TERMS, max(1, count - 1), len(rows)) + 1):
        # The squared error of each set in the beam with each row added to it.
        basis = np.linalg.qr(rows[beam].transpose(0, 2, 1))[0]
        residual = 1 - (basis @ basis.sum(axis=1)[:, :, None])[:, :, 0]
        unexplained = 1 - ((rows @ basis) ** 2).sum(axis=2)
        gain = (residual @ rows.T) ** 2 / np.where(unexplained > 1e-10, unexplained, np.inf)
        errors = np.maximum((residual**2).sum(axis=1, keepdims=True) - gain, close_enough)
        # A set is as good as its data are likely, less the cost of its terms.
        scores = (count - size) / 2 * np.log(errors) + costs[beam].sum(axis=1, keepdims=True) + costs
        np.put_along_axis(scores, beam, np.inf, axis=1)
        kept = min(2 * _BEAM_WIDTH, len(beam) * (len(rows) - size + 1))
        best = np.argpartition(scores, kept - 1, axis=None)[:kept]
        parents, added = np.divmod(best[np.argsort(scores.flat[best], kind="stable")], len(rows))
        grown = np.sort(np.column_stack([beam[parents], added]), axis=1)
        distinct = np.sort(np.unique(grown, axis=0, return_index=True)[1])[:_BEAM_WIDTH]
        beam = grown[distinct]
        yield from beam[errors[parents, added][distinct] <= close_enough][:_CHECKED_OF_EACH_SIZE]


@cache
def _library(inputs: int, with_functions: bool) -> tuple[list[Term], Floats]:
    """The cheapest terms, and their costs."""
    factors = _POWERS | _CALLS if with_functions else _POWERS
    priced: list[tuple[float, Term]] = [(0, ())]
    for place in range(inputs):
        priced += [
            (cost + more, (*term, (place, factor)))
            for cost, term in priced
            for factor, more in factors.items()
        ]
        priced = sorted(priced, key=lambda pair: pair[0])[:_LIBRARY_SIZE]
    return [term for _, term in priced], np.array([max(1, cost) for cost, _ in priced], dtype=float)


def _columns(terms: list[Term], points: Floats) -> Floats:
    """Each term's value at each point."""

    @cache
    def value(place: int, factor: Factor) -> Floats:
        function, times, power = factor
        argument = times * points[:, place]
        return np.asarray((getattr(np, function)(argument) if function else argument) ** power)

    with np.errstate(all="ignore"):
        return np.array(
            [reduce(mul, (value(*part) for part in term), np.ones(len(points))) for term in terms]
        )
