"""The 58 laws that a regime can have, and which of them an observation allows."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.families.members import Family, members
from inquiry_eval.equations.families.structure import structure
from inquiry_eval.equations.syntax.tree import Expression, Product, Variable, signed_terms
from inquiry_eval.regimes.boxes import INPUTS, Spot

_FAMILY = members(Family(), INPUTS)
LAWS = tuple(map(_FAMILY.member, range(_FAMILY.size)))
"""Elsewhere a law is its place in this list."""
STRUCTURES = tuple(map(structure, LAWS))

# An output is shown to six decimals or more. Two values at one point differ by 1/(A*B*C) or more, which is
# over 1e-6, so the rounding never confuses them.
_ROUNDING = 5.01e-7


def _powers(term: Expression) -> list[int]:
    """The power of each input in a term, once it is multiplied by A*B*C."""
    factors = term.factors if isinstance(term, Product) else ((1, term),)
    return [1 + sum(power for power, factor in factors if factor == Variable(name)) for name in INPUTS]


_TERMS = [[(sign, _powers(term)) for sign, term in signed_terms(law)] for law in LAWS]


def values_of(laws: Sequence[int], inputs: Sequence[NDArray[np.int64]]) -> NDArray[np.float64]:
    """Each law's values, at an array for each input. One division of whole numbers keeps equal ones equal."""
    powers = [(1, values, values * values) for values in inputs]
    scaled = [
        sum(
            prod((own[power] for own, power in zip(powers, term, strict=True)), start=sign)
            for sign, term in _TERMS[law]
        )
        for law in laws
    ]
    values: NDArray[np.float64] = np.array(np.broadcast_arrays(*scaled)) / prod(inputs)
    return values


@lru_cache(maxsize=4096)
def laws_giving(spot: Spot, result: Fraction | None) -> frozenset[int]:
    """The laws that show this result at this point."""
    if result is None:
        return frozenset()
    values = values_of(range(len(LAWS)), list(np.array(spot)))
    return frozenset(np.flatnonzero(abs(values - float(result)) <= _ROUNDING).tolist())
