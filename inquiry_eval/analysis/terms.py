"""Which terms of the truth an answer has, however either of them is bracketed.

Both are multiplied out into pieces, and a piece is known by its values at fixed points. So `A*(B + C)` is
found in `C*A + A*B + 7`, and not in `A*B + 2*A*C`.
"""

import math
from typing import NamedTuple

import numpy as np

from inquiry_eval.analysis.floats import POINTS, Floats, Points, fixed_points, values_at
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.tree import Expression, Number, Power, Product, Sum, add, signed_terms

_MOST_PIECES = 32  # a product that would give more stays whole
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
    pieces = [_pieces(term, points) for term in written]
    in_truth, in_answer = np.concatenate(pieces), _pieces(answer, points)
    terms = Terms([], [])
    for term, own in zip(written, pieces, strict=True):
        has_it = all(
            math.isclose(_coefficient(piece, in_answer), _coefficient(piece, in_truth), rel_tol=_TOLERANCE)
            for piece in own
        )
        (terms.found if has_it else terms.missed).append(term)
    return terms


def _pieces(expression: Expression, points: Points) -> Floats:
    """One row of values for each piece. Divisors and the arguments of functions stay whole."""
    match expression:
        case Sum(terms):
            return np.concatenate([sign * _pieces(term, points) for sign, term in terms])
        case Product(factors):
            parts = [
                _pieces(factor, points) if exponent > 0 else 1 / values_at(factor, points)[None]
                for exponent, factor in factors
            ]
        case Power(base, Number(value)) if value in (1, 2, 3):
            parts = [_pieces(base, points)] * int(value)
        case _:
            return values_at(expression, points)[None]
    if math.prod(map(len, parts)) > _MOST_PIECES:
        return values_at(expression, points)[None]
    product: Floats = np.ones((1, POINTS))
    for part in parts:
        product = (product[:, None] * part[None]).reshape(-1, POINTS)
    return product


def _coefficient(piece: Floats, pieces: Floats) -> float:
    """How many times the piece occurs among the pieces. NaN if it has no value to go by."""
    defined = np.isfinite(piece)
    piece, pieces = piece[defined], pieces[:, defined]
    if not piece.any():
        return math.nan
    largest = np.argmax(abs(piece))
    multiples = pieces[:, largest] / piece[largest]
    expected = multiples[:, None] * piece
    is_multiple = (abs(pieces - expected) <= _TOLERANCE * abs(expected)).all(axis=1)
    return float(multiples[is_multiple].sum().round(12))
