"""The reference learner for the ladder: it spreads its experiments out, and searches for a short formula."""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import islice

import numpy as np

from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.numeric.fitting import NOISE_SIGMAS
from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Power, Variable, add, multiply, plain
from inquiry_eval.learners.climber_search import Formula, Term, formulas
from inquiry_eval.learners.view import Seen, View
from inquiry_eval.seeding import seeded_unit

_USUAL_RANGE = (Fraction(1), Fraction(9))
_USUAL_DIGITS = 6
_MOST_OBSERVATIONS = 20
_SPARE_OBSERVATIONS = 3


def spread_point(view: View) -> Point:
    """Anywhere in range, but more often near the ends, where terms differ the most."""
    point = {}
    for name in view.inputs:
        low, high = view.ranges.get(name, _USUAL_RANGE)
        share = (1 - math.cos(math.pi * seeded_unit("climber", name, len(view.seen)))) / 2
        point[name] = low + (high - low) * Fraction(round(100 * share), 100)
    return point


def searched_guess(view: View) -> str | None:
    found = _unrejected(view)
    return _text(found, view) if found else None


def has_searched_enough(view: View) -> bool:
    """A formula fits with observations to spare, or more of them would not help."""
    if len(view.seen) >= _MOST_OBSERVATIONS:
        return True
    found = _unrejected(view) if len(view.seen) > _SPARE_OBSERVATIONS else None
    return found is not None and len(view.seen) >= len(found.terms) + _SPARE_OBSERVATIONS


def _unrejected(view: View) -> Formula | None:
    tolerance = 5.1 * 10 ** -(view.digits or _USUAL_DIGITS) + NOISE_SIGMAS * view.noise
    found = _simplest(view.seen[:_MOST_OBSERVATIONS], tolerance, len(view.rejected) + 1)
    return next((one for one in found if _text(one, view) not in view.rejected), None)


@lru_cache(maxsize=256)
def _simplest(seen: tuple[Seen, ...], tolerance: float, count: int) -> list[Formula]:
    usable = [(*values, result) for values, result in seen if result]
    if not usable:
        return []
    table = np.array(usable, dtype=float)
    return list(islice(formulas(table[:, :-1], table[:, -1], tolerance), count))


def _text(formula: Formula, view: View) -> str:
    terms = sorted(formula.terms, key=lambda pair: pair[0] < 0)
    inner = add((1 if number > 0 else -1, _term(abs(number), term, view)) for number, term in terms)
    return f"{view.output} = {plain(_product(formula.factor, [(inner, formula.power)]))}"


def _term(coefficient: int, term: Term, view: View) -> Expression:
    factors = []
    for place, (function, times, power) in term:
        argument = _product(times, [(Variable(view.inputs[place]), 1)])
        factors.append((Call(function, (argument,)) if function else argument, power))
    return _product(coefficient, factors)


def _product(number: int, powers: list[tuple[Expression, int]]) -> Expression:
    above = [(1, _raised(base, power)) for base, power in powers if power > 0]
    below = [(-1, _raised(base, -power)) for base, power in powers if power < 0]
    if number != 1 or not above:
        above.insert(0, (1, Number(Fraction(number))))
    return multiply(above + below)


def _raised(base: Expression, power: int) -> Expression:
    return base if power == 1 else Power(base, Number(Fraction(power)))
