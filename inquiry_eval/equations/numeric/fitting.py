"""Whether an expression accounts for an observed value, at the precision shown and allowing for noise."""

from fractions import Fraction
from statistics import NormalDist

from inquiry_eval.equations.equivalence.algebra import from_terms, lowest_terms
from inquiry_eval.equations.numeric.evaluation import Point, is_rational, measure
from inquiry_eval.equations.syntax.numbers import rounded, shown_places, significant_place
from inquiry_eval.equations.syntax.tree import Expression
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
    return could_show(value, shown, noise, digits)
