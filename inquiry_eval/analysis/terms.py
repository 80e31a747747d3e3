"""Which terms of the truth an answer has, however either of them is bracketed.

Both are multiplied out into pieces, and a piece is known by its values at fixed points. So `A*(B + C)` is
found in `C*A + A*B + 7`, and not in `A*B + 2*A*C`.
"""

import math
from typing import NamedTuple

import numpy as np

from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.numeric.floats import POINTS, Floats, Points, fixed_points, values_at
from inquiry_eval.equations.syntax.tree import Expression, Number, Power, Product, Sum, add, signed_terms

_MOST_PIECES = 4_000  # in the truth and the answer together, which leaves room for the top of the ladder
_FEW_PIECES = 32  # past that, a product that would give more than these stays whole
_TOLERANCE = 1e-9


class Terms(NamedTuple):
    """The truth's terms as it is written, each with its sign."""

    found: list[Expression]
    missed: list[Expression]

    @property
    def share(self) -> float:
        return len(self.found) / (len(self.found) + len(self.missed))


def terms_of(equation: Equation) -> list[Expression]:
    return [add([term]) for term in signed_terms(equation.expression)]


@np.errstate(all="ignore")
def compare_terms(equation: Equation, answer: Expression) -> Terms:
    points = fixed_points(equation)
    written = terms_of(equation)
    most = _MOST_PIECES if _count(equation.expression) + _count(answer) <= _MOST_PIECES else _FEW_PIECES
    pieces = [_pieces(term, points, most) for term in written]
    in_truth, in_answer = np.concatenate(pieces), _pieces(answer, points, most)
    terms = Terms([], [])
    for term, own in zip(written, pieces, strict=True):
        has_it = all(
            math.isclose(_coefficient(piece, in_answer), _coefficient(piece, in_truth), rel_tol=_TOLERANCE)
            for piece in own
        )
        (terms.found if has_it else terms.missed).append(term)
    return terms


def _count(expression: Expression) -> int:
    """How many pieces it has when it is wholly multiplied out."""
    match expression:
        case Sum(terms):
            return sum(_count(term) for _, term in terms)
        case Product(factors):
            return math.prod(_count(factor) for exponent, factor in factors if exponent > 0)
        case Power(base, Number(value)) if value in (1, 2, 3):
            return math.prod([_count(base)] * int(value))
    return 1


def _pieces(expression: Expression, points: Points, most: int) -> Floats:
    """One row of values for each piece. Divisors and the arguments of functions stay whole."""
    match expression:
        case Sum(terms):
            return np.concatenate([sign * _pieces(term, points, most) for sign, term in terms])
        case Product(factors):
            parts = [
                _pieces(factor, points, most) if exponent > 0 else 1 / values_at(factor, points)[None]
                for exponent, factor in factors
            ]
        case Power(base, Number(value)) if value in (1, 2, 3):
            parts = [_pieces(base, points, most)] * int(value)
        case _:
            return values_at(expression, points)[None]
    if math.prod(map(len, parts)) > most:
        return values_at(expression, points)[None]
    product: Floats = np.ones((1, POINTS))
    for part in parts:
        product = (product[:, None] * part[None]).reshape(-1, POINTS)
    return product


def _coefficient(piece: Floats, pieces: Floats) -> float:
    """How many times the piece occurs among the pieces. NaN if it has no value to go by."""
    defined = np.flatnonzero(np.isfinite(piece))
    if not piece[defined].any():
        return math.nan
    largest = defined[np.argmax(abs(piece[defined]))]
    multiples = pieces[:, largest] / piece[largest]
    # A few points rule out nearly every other piece, which saves comparing them all at all points.
    for places in (defined[:2], defined):
        expected = multiples[:, None] * piece[places]
        is_multiple = (abs(pieces[:, places] - expected) <= _TOLERANCE * abs(expected)).all(axis=1)
        pieces, multiples = pieces[is_multiple], multiples[is_multiple]
    return float(multiples.sum().round(12))
