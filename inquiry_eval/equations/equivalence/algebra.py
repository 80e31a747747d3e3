"""Expands a rational expression, and cancels it to lowest terms."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

from flint import fmpq, fmpq_mpoly as Polynomial, fmpq_mpoly_ctx

from inquiry_eval import limits
from inquiry_eval.equations.numeric.evaluation import whole_exponent
from inquiry_eval.equations.syntax.tree import (
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    add,
    multiply,
)
from inquiry_eval.errors import Unreadable

Terms = dict[tuple[int, ...], Fraction]  # a coefficient for each tuple of exponents

_MOST_TERMS_TO_CANCEL = 64
_HIGHEST_DEGREE_TO_CANCEL = 40


class _Expander:
    """Writes rational expressions as numerator and denominator, within a budget of work."""

    def __init__(self, names: Sequence[str]) -> None:
        self._ring = fmpq_mpoly_ctx.get(("x", max(len(names), 1)), "lex")
        self._generators = dict(zip(names, self._ring.gens(), strict=False))
        self._products = 0

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self._products += len(left) * len(right)
        if self._products > limits.EXPANSION_PRODUCTS:
            raise Unreadable("it is too large to expand")
        return left * right

    def fraction(self, expression: Expression) -> tuple[Polynomial, Polynomial]:
        one = self._ring.constant(1)
        match expression:
            case Variable(name):
                return self._generators[name], one
            case Number(value):
                return self._ring.constant(fmpq(value.numerator, value.denominator)), one
            case Sum(terms):
                top, bottom = self._ring.constant(0), one
                for sign, term in terms:
                    up, down = self.fraction(term)
                    if down != bottom:
                        top, up, bottom = (
                            self.times(top, down),
                            self.times(up, bottom),
                            self.times(bottom, down),
                        )
                    top = top + up if sign > 0 else top - up
                return top, bottom
            case Product(factors):
                return self._product(factors)
            case Power(base, _) if (exponent := whole_exponent(expression)) is not None:
                return self._product([(exponent, base)])
        raise TypeError("not a rational expression")

    def _product(self, factors: Sequence[tuple[int, Expression]]) -> tuple[Polynomial, Polynomial]:
        top = bottom = self._ring.constant(1)
        for exponent, factor in factors:
            up, down = self.fraction(factor)
            if exponent < 0:
                if up.is_zero():
                    raise ZeroDivisionError
                up, down = down, up
            for _ in range(abs(exponent)):
                top, bottom = self.times(top, up), self.times(bottom, down)
        return top, bottom


@lru_cache(maxsize=1024)
def lowest_terms(expression: Expression, names: tuple[str, ...]) -> tuple[Terms, Terms] | None:
    """Numerator and denominator of a rational expression with no common factor, if that is quick to find."""
    try:
        top, bottom = _Expander(names).fraction(expression)
    except (ZeroDivisionError, Unreadable):
        return None
    degree = max(top.total_degree(), bottom.total_degree())
    is_large = len(top) + len(bottom) > _MOST_TERMS_TO_CANCEL or degree > _HIGHEST_DEGREE_TO_CANCEL
    if len(bottom) > 1 and is_large:
        return None
    common = top.gcd(bottom)
    top, bottom = top / common, bottom / common
    # The one form with whole, coprime coefficients and a denominator that starts positive.
    coefficients = [*top.coeffs(), *bottom.coeffs()]
    scale = fmpq(lcm(*(int(c.q) for c in coefficients)), gcd(*(int(c.p) for c in coefficients)))
    if bottom.leading_coefficient() < 0:
        scale = -scale
    return _terms(top * scale), _terms(bottom * scale)


def _terms(polynomial: Polynomial) -> Terms:
    return {tuple(map(int, powers)): Fraction(int(c.p)) for powers, c in polynomial.terms()}


def from_terms(terms: Terms, names: Sequence[str]) -> Expression:
    def term(powers: tuple[int, ...], coefficient: Fraction) -> Expression:
        factors = [
            (1, Variable(name)) for name, power in zip(names, powers, strict=False) for _ in range(power)
        ]
        return multiply([(1, Number(coefficient)), *factors])

    return add((1, term(*item)) for item in terms.items()) if terms else Number(Fraction(0))
