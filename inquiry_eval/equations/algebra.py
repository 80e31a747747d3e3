"""Exact algebra, in SymPy. Expressions arrive as trees, so no text reaches it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from inquiry_eval import limits
from inquiry_eval.equations.evaluation import whole_exponent
from inquiry_eval.equations.size import weigh
from inquiry_eval.equations.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    add,
    multiply,
    variables,
    walk,
)
from inquiry_eval.errors import Unreadable

Polynomial = Any  # an element of a SymPy polynomial ring
Terms = dict[tuple[int, ...], Fraction]  # a coefficient for each tuple of exponents

_LARGEST_PROOF = (60, 12)  # nodes and degree
_LARGEST_TO_CANCEL = 64  # terms


@cache
def _ring(size: int) -> Any:
    from sympy import QQ, Dummy
    from sympy.polys.rings import PolyRing

    return PolyRing([Dummy() for _ in range(max(size, 1))], QQ)


class _Expander:
    """Writes rational expressions as numerator and denominator, within a budget of work."""

    def __init__(self, names: Sequence[str]) -> None:
        self._ring = _ring(len(names))
        self._generators = dict(zip(names, self._ring.gens, strict=False))
        self._products = 0

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self._products += len(left) * len(right)
        if self._products > limits.EXPANSION_PRODUCTS:
            raise Unreadable("it is too large to expand")
        return left * right

    def fraction(self, expression: Expression) -> tuple[Polynomial, Polynomial]:
        one = self._ring.one
        match expression:
            case Variable(name):
                return self._generators[name], one
            case Number(value):
                return self._ring(self._ring.domain(value.numerator, value.denominator)), one
            case Sum(terms):
                top, bottom = self._ring.zero, one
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
        top = bottom = self._ring.one
        for exponent, factor in factors:
            up, down = self.fraction(factor)
            if exponent < 0:
                if not up:
                    raise ZeroDivisionError
                up, down = down, up
            for _ in range(abs(exponent)):
                top, bottom = self.times(top, up), self.times(bottom, down)
        return top, bottom


def rationals_equal(left: Expression, right: Expression) -> bool:
    """Cross-multiplies. An expression that divides by zero everywhere equals nothing."""
    expander = _Expander(sorted(variables(left) | variables(right)))
    try:
        (left_top, left_bottom), (right_top, right_bottom) = expander.fraction(left), expander.fraction(right)
    except ZeroDivisionError:
        return False
    return bool(expander.times(left_top, right_bottom) == expander.times(right_top, left_bottom))


@lru_cache(maxsize=1024)
def lowest_terms(expression: Expression, names: tuple[str, ...]) -> tuple[Terms, Terms] | None:
    """Numerator and denominator of a rational expression with no common factor, if that is quick to find."""
    try:
        top, bottom = _Expander(names).fraction(expression)
    except (ZeroDivisionError, Unreadable):
        return None
    if len(bottom) > 1 and (len(top) + len(bottom) > _LARGEST_TO_CANCEL or weigh(expression)[0] > 40):
        return None
    top, bottom = top.cancel(bottom)
    return _terms(top), _terms(bottom)


def _terms(polynomial: Polynomial) -> Terms:
    return {powers: Fraction(int(c.numerator), int(c.denominator)) for powers, c in polynomial.items()}


def from_terms(terms: Terms, names: Sequence[str]) -> Expression:
    def term(powers: tuple[int, ...], coefficient: Fraction) -> Expression:
        factors = [
            (1, Variable(name)) for name, power in zip(names, powers, strict=False) for _ in range(power)
        ]
        return multiply([(1, Number(coefficient)), *factors])

    return add((1, term(*item)) for item in terms.items()) if terms else Number(Fraction(0))


def proves_equal(left: Expression, right: Expression) -> bool:
    """Whether SymPy shows two small expressions, functions and all, to be equal for all real inputs."""
    import sympy

    difference = add([(1, left), (-1, right)])
    if sum(1 for _ in walk(difference)) > _LARGEST_PROOF[0] or weigh(left)[0] > _LARGEST_PROOF[1]:
        raise Unreadable("it is too large to compare exactly")
    numerator = _to_sympy(difference).as_numer_denom()[0]
    return bool(
        sympy.expand(numerator) == 0 or sympy.expand(numerator.rewrite(sympy.exp).as_numer_denom()[0]) == 0
    )


def _to_sympy(expression: Expression) -> Any:
    import sympy

    match expression:
        case Variable(name):
            return sympy.Symbol(name, real=True)
        case Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Sum(terms):
            return sympy.Add(*(sign * _to_sympy(term) for sign, term in terms))
        case Product(factors):
            return sympy.Mul(*(_to_sympy(factor) ** exponent for exponent, factor in factors))
        case Power(base, exponent):
            return _to_sympy(base) ** _to_sympy(exponent)
        case Call(function, arguments):
            found = getattr(sympy, function.capitalize() if function in ("abs", "max", "min") else function)
            return found(*map(_to_sympy, arguments)) if arguments else found
