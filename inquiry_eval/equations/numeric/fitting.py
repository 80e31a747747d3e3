"""Whether an expression accounts for an observed value, at the precision shown and allowing for noise."""

from collections.abc import Callable
from fractions import Fraction
from statistics import NormalDist

from flint import arb, fmpq

from inquiry_eval.equations.equivalence.algebra import from_terms, lowest_terms
from inquiry_eval.equations.numeric.balls import PRECISIONS, Evaluator, Undefined, Unsettled, Value, precision
from inquiry_eval.equations.numeric.evaluation import Point, is_rational, measure
from inquiry_eval.equations.syntax.numbers import rounded, shown_places, significant_place
from inquiry_eval.equations.syntax.tree import Call, Expression, Number, distinct_nodes, variables
from inquiry_eval.seeding import seeded_unit

# Noise is cut off here, so that "fits" is a yes or a no and the truth always fits.
NOISE_SIGMAS = 3


def with_noise(value: Fraction | None, noise: float, *key: object) -> Fraction | None:
    """The value times 1 + e, where e is normal with standard deviation `noise`."""
    if value is None or not noise:
        return value
    normal = NormalDist()
    tail = normal.cdf(-NOISE_SIGMAS)
    sigmas = Fraction(normal.inv_cdf(tail + (1 - 2 * tail) * seeded_unit("noise", *key)))
    return value * (1 + Fraction(noise) * max(Fraction(-NOISE_SIGMAS), min(Fraction(NOISE_SIGMAS), sigmas)))


def could_show(
    value: Fraction | None, shown: Fraction | None, noise: float, digits: int | None = None
) -> bool:
    """Whether a true value could appear as `shown`, after noise and rounding."""
    if value is None or shown is None or not noise or not shown:
        return rounded(value, digits) == shown
    return abs(shown - value) <= NOISE_SIGMAS * Fraction(noise) * abs(value) + rounding_of(shown, digits)


def rounding_of(shown: Fraction, digits: int | None = None) -> Fraction:
    """The most that rounding can have moved a shown value."""
    return Fraction(10) ** -(significant_place(shown, digits) if digits else shown_places(shown)) / 2


def fits(
    expression: Expression, point: Point, shown: Fraction | None, noise: float, digits: int | None = None
) -> bool:
    """Whether the expression could show this value at the point. `A*B/B` counts as `A` where B is 0."""
    value = measure(expression, point)
    if value is None and shown is not None and is_rational(expression):
        names = tuple(point)
        if reduced := lowest_terms(expression, names):
            top, bottom = (measure(from_terms(terms, names), point) for terms in reduced)
            value = top / bottom if top is not None and bottom else None
    return could_show(value, shown, noise, digits) or _fits_as_copied(expression, point, shown, digits)


def allowing(noise: float, tolerance: float) -> float:
    """The noise under which `fits` also allows for the error that a right answer may have."""
    return noise + tolerance / NOISE_SIGMAS


def _fits_as_copied(expression: Expression, point: Point, shown: Fraction | None, digits: int | None) -> bool:
    """Whether it fits if its long decimals, such as 6.283185, were copied from a rounded observation."""

    def doubt(node: Expression) -> Fraction:
        if not isinstance(node, Number) or node.value.denominator == 1:
            return Fraction(0)
        rounding = rounding_of(node.value, digits)
        # It is short, and so meant exactly, if it ends three places or more before the display does.
        return rounding if node.value % (2000 * rounding) else Fraction(0)

    if shown is None or not any(map(doubt, distinct_nodes(expression))):
        return False
    try:
        with precision(PRECISIONS[0]):
            observed = _ball(shown, rounding_of(shown, digits if shown else None))
            return bool(observed.overlaps(arb(_Blurring(point, doubt).value(expression))))
    except (Undefined, Unsettled):
        return False


def agree_as_shown(answer: Expression, truth: Expression, point: Point, digits: int | None) -> bool | None:
    """Whether they would be equal at the point, had the answer's constants not been rounded for display.

    Each of those may be off by one in the last place shown. An answer could blow that doubt up by adding and
    subtracting huge terms, so it must also stay as near as the truth's own constants would allow.
    It is None if the doubt reaches an edge of a domain. Use it inside one `precision`. Raises `Undefined`.
    """
    share = 2 * Fraction(10) ** (1 - (digits or 6))

    def last_place(node: Expression) -> Fraction:
        if not isinstance(node, Number):
            return Fraction(0)
        is_rounded = node.value.denominator > 1 or (digits and node.value >= max(100, 10 ** (digits - 1)))
        return 2 * rounding_of(node.value, digits) if is_rounded else Fraction(0)

    def relative(node: Expression) -> Fraction:
        is_decimal = isinstance(node, Number) and node.value.denominator > 1
        is_constant = is_decimal or (isinstance(node, Call) and not variables(node))
        return share * abs(measure(node, {}) or Fraction(0)) if is_constant else Fraction(0)

    def reaches(
        one: Expression, doubt: Callable[[Expression], Fraction], slack: Fraction, other: Expression
    ) -> bool | None:
        try:
            about = _Blurring(point, doubt).value(one) * _ball(Fraction(1), slack)
            return bool(about.overlaps(arb(Evaluator(point).value(other))))
        except Unsettled:
            return None

    found = reaches(answer, last_place, Fraction(0), truth), reaches(truth, relative, share, answer)
    return False if False in found else None if None in found else True


class _Blurring(Evaluator):
    """Adds to each node the doubt that a function gives it. Conditions stay sharp."""

    def __init__(self, point: Point, doubt: Callable[[Expression], Fraction]) -> None:
        super().__init__(point)
        self._doubt, self._sharp = doubt, Evaluator(point)

    def value(self, expression: Expression) -> Value:
        value, doubt = super().value(expression), self._doubt(expression)
        return value + _ball(Fraction(0), doubt) if doubt else value

    def holds(self, condition: Expression) -> bool:
        return self._sharp.holds(condition)


def _ball(middle: Fraction, radius: Fraction) -> arb:
    return arb(fmpq(*middle.as_integer_ratio()), fmpq(*radius.as_integer_ratio()))
