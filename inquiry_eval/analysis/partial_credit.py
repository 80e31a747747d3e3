"""Partial credit for an answer: how well it predicts the truth, and which of the truth's terms it has."""

import math
from typing import NamedTuple

import numpy as np

from inquiry_eval.equations.numeric.floats import POINTS, Floats, Points, fixed_points, values_at
from inquiry_eval.equations.syntax.tree import (
    Expression,
    Number,
    Power,
    Product,
    Sum,
    add,
    is_cases,
    signed_terms,
)
from inquiry_eval.equations.world import World
from inquiry_eval.errors import Unreadable

_CLOSE_PREDICTION = 0.01
_MOST_PIECES = 4_000  # in the truth and the answer together, which leaves room for the top of the ladder
_FEW_PIECES = 32  # past that, a product that would give more than these stays whole
_TOLERANCE = 1e-9


def prediction(equation: World, answer: str | None) -> float:
    """The share of the world's held-out points at which the answer is within 1% of the truth.

    It is NaN unless every input has a range. Points at which the truth is undefined do not count.

    Args:
        equation: The hidden equation.
        answer: The answer as it was written. None, or one that cannot be read, scores 0.
    """
    if not set(equation.inputs) <= {*equation.ranges, *equation.choices}:
        return math.nan
    try:
        expression = equation.read(answer or "")
    except Unreadable:
        return 0.0
    points, truth = equation.held_out
    predicted = values_at(expression, points)
    defined = np.isfinite(truth)
    close = np.isclose(predicted[defined], truth[defined], rtol=_CLOSE_PREDICTION, atol=0)
    if close.size and close.all():
        return 1.0
    # Floating point can lose every digit of an equal form, such as a large power multiplied out.
    if equation.is_right(expression):
        return 1.0
    return float(close.mean()) if close.size else math.nan


class Terms(NamedTuple):
    """The truth's terms that an answer has, and those that it lacks."""

    found: list[Expression]
    missed: list[Expression]

    @property
    def share(self) -> float:
        return len(self.found) / (len(self.found) + len(self.missed)) if any(self) else math.nan


def terms_of(equation: World) -> list[Expression]:
    """The terms of the equation as it is written, each with its sign. Cases and simulators have none."""
    formula = equation.formula
    return [add([term]) for term in signed_terms(formula)] if formula and not is_cases(formula) else []


@np.errstate(all="ignore")
def compare_terms(equation: World, answer: Expression) -> Terms:
    """Finds the truth's terms in the answer, however either of them is bracketed.

    Both are multiplied out into pieces, and a piece is known by its values at fixed points. So `A*(B + C)` is
    found in `C*A + A*B + 7`, and not in `A*B + 2*A*C`.
    """
    written = terms_of(equation)
    if equation.formula is None or not written:
        return Terms([], [])
    points = fixed_points(equation.inputs, equation.ranges, equation.choices)
    most = (
        _MOST_PIECES
        if _count_pieces(equation.formula) + _count_pieces(answer) <= _MOST_PIECES
        else _FEW_PIECES
    )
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


def _count_pieces(expression: Expression) -> int:
    """How many pieces it has when it is wholly multiplied out."""
    match expression:
        case Sum(terms):
            return sum(_count_pieces(term) for _, term in terms)
        case Product(factors):
            return math.prod(_count_pieces(factor) for exponent, factor in factors if exponent > 0)
        case Power(base, Number(value)) if value in (1, 2, 3):
            return math.prod([_count_pieces(base)] * int(value))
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
