"""Compares two expressions as fractions of polynomials, in linear time, without expanding either.

Both are evaluated at one point, modulo a prime of 192 bits. Equal fractions always give equal residues.
Unequal ones do so with a chance of about their degree over the prime (the Schwartz-Zippel lemma), which
the limits on an expression keep below 1e-40. The prime and the point are drawn at random in each process,
so no answer can be written to suit them.
"""

import secrets
from dataclasses import dataclass
from functools import cache
from math import prod

from flint import fmpz

from inquiry_eval import limits
from inquiry_eval.equations.numeric.evaluation import whole_exponent
from inquiry_eval.equations.syntax.functions import TWO, product
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    signed_terms,
)
from inquiry_eval.seeding import seeded_below

_PRIME_BITS = 192


@dataclass(frozen=True)
class Residue:
    """An expression's value modulo the prime, and the function calls in it."""

    value: int | None
    """None for an expression that divides by zero everywhere."""
    calls: frozenset[int]
    """Each distinct call of a function. It stands in the fraction as one more unknown."""


def residue_of(expression: Expression) -> Residue:
    return _ModularEvaluator(_prime()).residue(expression)


@cache
def _prime() -> int:
    while True:
        candidate = secrets.randbits(_PRIME_BITS) | 1 << (_PRIME_BITS - 1)
        if fmpz(candidate).is_probable_prime():
            return candidate


class _ModularEvaluator:
    def __init__(self, prime: int) -> None:
        self._prime = prime
        self._roots: dict[str, int] = {}
        self._calls: set[int] = set()
        self._known: dict[int, int] = {}

    def residue(self, expression: Expression) -> Residue:
        try:
            return Residue(self._of(expression), frozenset(self._calls))
        except ZeroDivisionError:
            return Residue(None, frozenset())

    def _of(self, expression: Expression) -> int:
        match expression:
            case Variable():
                return self._root_of(expression.name) ** 2 % self._prime
            case Number():
                top, bottom = expression.value.as_integer_ratio()
                return top * self._power(bottom, -1) % self._prime
            case Product():
                total = 1
                for exponent, factor in expression.factors:
                    total = total * self._power(self._of(factor), exponent) % self._prime
                return total
            case Sum():
                return sum(sign * self._of(term) for sign, term in expression.terms) % self._prime
        if id(expression) not in self._known:
            self._known[id(expression)] = self._apply(expression)
        return self._known[id(expression)]

    def _root_of(self, name: str) -> int:
        """The number whose square stands for an input, so that `A*sqrt(A)` and `A**(3/2)` agree."""
        if name not in self._roots:
            self._roots[name] = seeded_below(self._prime, self._prime, name)
        return self._roots[name]

    def _apply(self, expression: Power | Call) -> int:
        match expression:
            case Call("sqrt", (Variable(name),)):
                return self._power_of_root(name, 1)
            case Power(Variable(name) as base, fraction) if whole_exponent(expression) is None:
                if halves := whole_exponent(Power(base, product(TWO, fraction))):
                    return self._power_of_root(name, halves)
            case Call("exp", (argument,)):
                return prod(self._exp(sign, term) for sign, term in signed_terms(argument)) % self._prime
            case Call("sin" | "cos" as function, (argument,)):
                # Of an angle and its opposite, the smaller residue stands for both.
                angle = self._of(argument)
                residue = self._unknown(function, min(angle, self._prime - angle))
                is_opposite = function == "sin" and angle > self._prime - angle
                return self._prime - residue if is_opposite else residue
        if isinstance(expression, Call):
            arguments = list(map(self._of, expression.arguments))
            is_unordered = expression.function in ("max", "min")
            return self._unknown(expression.function, *(sorted(arguments) if is_unordered else arguments))
        exponent = whole_exponent(expression)
        if exponent is None:
            return self._unknown("power", self._of(expression.base), self._of(expression.exponent))
        return self._power(self._of(expression.base), exponent)

    def _exp(self, sign: int, term: Expression) -> int:
        """The residue of exp of one term. `exp(-2*B)` is taken as a power of `exp(B)`."""
        match term:
            case Product(((1, Number(times)), (1, unit))) if times.denominator == 1 and times <= limits.POWER:
                return self._power(self._unknown("exp", self._of(unit)), sign * times.numerator)
        return self._power(self._unknown("exp", self._of(term)), sign)

    def _power_of_root(self, name: str, exponent: int) -> int:
        self._calls.add(self._root_of(name))
        return self._power(self._root_of(name), exponent)

    def _power(self, base: int, exponent: int) -> int:
        if 1 in (base, exponent):
            return base
        if base == 0 and exponent < 0:
            raise ZeroDivisionError
        return pow(base, exponent, self._prime)

    def _unknown(self, function: str, *arguments: int) -> int:
        residue = seeded_below(self._prime, self._prime, "call", function, *arguments)
        self._calls.add(residue)
        return residue
