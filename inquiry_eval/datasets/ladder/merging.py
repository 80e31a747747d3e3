"""Refuses expressions in which something cancels, merges or can be taken outside a bracket."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import combinations

from inquiry_eval.datasets.ladder.bounds import Unfair
from inquiry_eval.datasets.ladder.tree_cache import by_identity
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    variables,
)

Monomial = frozenset[tuple[Hashable, int]]
"""Atoms with their exponents. An atom is an input, a call, or a bracket that divides."""

_ONE: Monomial = frozenset()
Parts = tuple[tuple[int, Expression], ...]


@by_identity
def monomials(expression: Expression) -> frozenset[Monomial]:
    """The terms when multiplied out, without their numbers. Raises `Unfair` if any two would merge."""
    match expression:
        case Variable(name):
            return _atom(name)
        case Number():
            return frozenset([_ONE])
        case Sum(terms):
            return _of_sum(terms)
        case Product(factors):
            return _of_product(factors)
        case Power(Variable() | Sum() as base, Number(exponent)):
            result = monomials(base)
            _check_no_cancelling(result, result)
            for _ in range(int(exponent) - 1):
                result = _times(result, monomials(base))
            return result
        case Call("sqrt" | "log", (Product() | Power(),)):
            raise Unfair  # it comes apart, as sqrt(4*A) and log(A**2) do
        case Call(function, (argument,)):
            return _atom((function, monomials(argument)))
    raise Unfair


@by_identity
def expanded_terms(expression: Expression) -> tuple[int, int]:
    """The most terms above and below the line, when it is multiplied out over one denominator."""
    above, below = 1, 1
    match expression:
        case Sum(terms):
            above = 0
            for _, term in terms:
                top, bottom = expanded_terms(term)
                above, below = above * bottom + top * below, below * bottom
        case Product(factors):
            for exponent, factor in factors:
                top, bottom = expanded_terms(factor)[::exponent]
                above, below = above * top, below * bottom
        case Power(base, Number(power)):
            above, below = (math.comb(count + int(power) - 1, int(power)) for count in expanded_terms(base))
    return above, below


def factors_of(expression: Expression) -> Parts:
    return expression.factors if isinstance(expression, Product) else ((1, expression),)


def _of_sum(terms: Parts) -> frozenset[Monomial]:
    factors = [part for _, term in terms for part in factors_of(term)]
    numbers = [int(factor.value) for _, factor in factors if isinstance(factor, Number)]
    if len(numbers) == len(terms) and math.gcd(*numbers) > 1:
        raise Unfair
    # A factor of two terms could be written once, outside a bracket.
    _check_distinct((side, monomials(factor)) for side, factor in factors if not isinstance(factor, Number))
    bases = [{(side, base_of(factor)) for side, factor in factors_of(term)} for _, term in terms]
    if set.intersection(*bases):
        raise Unfair
    everything = [monomial for _, term in terms for monomial in monomials(term)]
    _check_distinct(everything)
    return frozenset(everything)


def base_of(factor: Expression) -> Expression:
    return factor.base if isinstance(factor, Power) else factor


def _of_product(factors: Parts) -> frozenset[Monomial]:
    # Factors in the same inputs may have a common divisor, as A**2 - B**2 and A + B do.
    _check_distinct(frozenset(variables(factor)) for _, factor in factors)
    _check_distinct(factor.function for _, factor in factors if isinstance(factor, Call))
    expansions = [monomials(factor) if side > 0 else _inverse(monomials(factor)) for side, factor in factors]
    for pair in combinations(expansions, 2):
        _check_no_cancelling(*pair)
    for (side, one), (other_side, other) in combinations(factors, 2):
        if side < 0 or other_side < 0:
            # In A/(B + C/A) and 1/(A*(B + C/A)), the inner fraction simplifies away.
            _check_no_fraction_in(one, other)
            _check_no_fraction_in(other, one)
    result = frozenset([_ONE])
    for expansion in expansions:
        expected = len(result) * len(expansion)
        result = _times(result, expansion)
        if len(result) < expected:
            raise Unfair
    return result


def _check_no_fraction_in(bracket: Expression, other: Expression) -> None:
    """Refuses a bracket that divides by something that the other factor multiplies by."""
    if _atoms(monomials(bracket), -1) & _atoms(monomials(other), 1):
        raise Unfair


def _check_no_cancelling(one: frozenset[Monomial], other: frozenset[Monomial]) -> None:
    """Refuses two factors if one multiplies by an atom and the other divides by it."""
    if _atoms(one, 1) & _atoms(other, -1) or _atoms(one, -1) & _atoms(other, 1):
        raise Unfair


def _check_distinct(items: Iterable[Hashable]) -> None:
    listed = list(items)
    if len(set(listed)) < len(listed):
        raise Unfair


def _atom(atom: Hashable, exponent: int = 1) -> frozenset[Monomial]:
    return frozenset([frozenset([(atom, exponent)])])


def _atoms(terms: frozenset[Monomial], sign: int) -> set[Hashable]:
    """The atoms that multiply, for a sign of 1, or that divide, for -1."""
    return {atom for monomial in terms for atom, exponent in monomial if exponent * sign > 0}


def _inverse(terms: frozenset[Monomial]) -> frozenset[Monomial]:
    if len(terms) > 1:
        return _atom(terms, -1)
    return frozenset(frozenset((atom, -exponent) for atom, exponent in monomial) for monomial in terms)


def _times(left: frozenset[Monomial], right: frozenset[Monomial]) -> frozenset[Monomial]:
    products = set()
    for one in left:
        for other in right:
            exponents = Counter(dict(one))
            exponents.update(dict(other))
            products.add(frozenset(exponents.items()))
    return frozenset(products)
