"""Compares two expressions as fractions of polynomials, in linear time, without expanding either.

Both are evaluated at one point, modulo a prime of 192 bits. Equal fractions always give equal residues.
Unequal ones do so with a chance of about their degree over the prime (the Schwartz-Zippel lemma), which
the limits on an expression keep below 1e-40. The prime and the point are drawn at random in each process,
so no answer can be written to suit them.
"""

import secrets
from dataclasses import dataclass
from functools import cache

from flint import fmpz

from inquiry_eval.equations.evaluation import whole_exponent
from inquiry_eval.equations.tree import Call, Expression, Number, Power, Product, Sum, Variable
from inquiry_eval.seeding import seeded_below

_PRIME_BITS = 192


@dataclass(frozen=True)
class Fingerprint:
    residue: int | None
    """None for an expression that divides by zero everywhere."""
    calls: frozenset[int]
    """Each distinct call of a function. It stands in the fraction as one more unknown."""


def fingerprints(left: Expression, right: Expression) -> tuple[Fingerprint, Fingerprint]:
    prime = _prime()
    return _Residues(prime).fingerprint(left), _Residues(prime).fingerprint(right)


@cache
def _prime() -> int:
    while True:
        candidate = secrets.randbits(_PRIME_BITS) | 1 << (_PRIME_BITS - 1)
        if fmpz(candidate).is_probable_prime():
            return candidate


class _Residues:
    def __init__(self, prime: int) -> None:
        self._prime = prime
        self._inputs: dict[str, int] = {}
        self._calls: set[int] = set()
        self._known: dict[int, int] = {}

    def fingerprint(self, expression: Expression) -> Fingerprint:
        try:
            return Fingerprint(self._of(expression), frozenset(self._calls))
        except ZeroDivisionError:
            return Fingerprint(None, frozenset())

    def _of(self, expression: Expression) -> int:
        match expression:
            case Variable():
                if expression.name not in self._inputs:
                    self._inputs[expression.name] = seeded_below(self._prime, self._prime, expression.name)
                return self._inputs[expression.name]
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

    def _apply(self, expression: Power | Call) -> int:
        if isinstance(expression, Call):
            # Only max and min take several arguments, and their order does not matter.
            return self._unknown(expression.function, *sorted(map(self._of, expression.arguments)))
        exponent = whole_exponent(expression)
        if exponent is None:
            return self._unknown("power", self._of(expression.base), self._of(expression.exponent))
        return self._power(self._of(expression.base), exponent)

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
