"""Decides whether two expressions are the same function: by algebra if it can, and else at points.

docs/grading.md states the method. A point is *sharp* if the two agree there in every detail, and *blurred* if
they agree but hold detail too fine for any precision.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from math import prod

from inquiry_eval.equations.equivalence.comparison import Agreement, compare_at
from inquiry_eval.equations.equivalence.landmarks import Landmarks, absolute_of
from inquiry_eval.equations.equivalence.points import (
    Choices,
    Ranges,
    Search,
    rough_value,
    scattered,
    side,
    snapped,
)
from inquiry_eval.equations.equivalence.regions import points_in, regions
from inquiry_eval.equations.equivalence.residues import residue_of
from inquiry_eval.equations.numeric.balls import Point
from inquiry_eval.equations.syntax.functions import call, difference, negation
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Variable,
    children,
    distinct_nodes,
    is_cases,
    map_children,
)

_FEWEST_POINTS = 3
_SCATTERED_POINTS = 32
# Long formulas get fewer points: this many nodes are evaluated for the scattered and for the aimed ones.
_SCATTERED_NODES = 2_000
_AIMED_NODES = 100_000

_POINTS_IN_A_BOX = 4

Compare = Callable[[Expression, Expression, Point, int], Agreement]
Piece = tuple[Expression, int]  # a smooth piece of a formula, as a corner and the side of it


def equivalent(
    answer: Expression,
    truth: Expression,
    ranges: Ranges | None = None,
    observed: Sequence[Point] = (),
    choices: Choices | None = None,
    compare: Compare = compare_at,
) -> bool:
    """Whether they are equal within the ranges, and at the observed points wherever those lie.

    Args:
        answer: One formula.
        truth: The other. Where it has no value, the answer may have any.
        ranges: The bounds of the inputs that have them.
        observed: Further points at which the two must agree.
        choices: The values of the inputs that take only listed ones.
        compare: Judges one point. The default allows no difference at all.
    """
    of_answer, of_truth = residue_of(answer), residue_of(truth)
    if of_answer.value is None or of_truth.value is None:
        return False
    # A call that the truth lacks could narrow the domain, even if it cancels out.
    if of_answer.value == of_truth.value and of_answer.calls <= of_truth.calls:
        return True
    if not of_answer.calls and not of_truth.calls and not choices and compare is compare_at:
        return False

    verdict = _PointTest(answer, truth, ranges or {}, choices or {}, compare).verdict(observed)
    if verdict is None and ranges:
        # No point in range could be decided. But formulas that are equal everywhere are equal there too.
        verdict = _PointTest(answer, truth, {}, choices or {}, compare).verdict(observed)
    return bool(verdict)


class _PointTest:
    """Gathers evidence, point by point, on two formulas that hold functions."""

    def __init__(
        self, answer: Expression, truth: Expression, ranges: Ranges, choices: Choices, compare: Compare
    ) -> None:
        self._answer, self._truth, self._ranges = answer, truth, ranges
        self._choices, self._compare_at = choices, compare
        self._of_answer, self._of_truth = Landmarks(answer), Landmarks(truth)
        nodes = [*distinct_nodes(answer), *distinct_nodes(truth)]
        self._size = 2 + sum(len(children(node)) for node in nodes)
        self._names = {node.name for node in nodes if isinstance(node, Variable)}
        self._has_cases = any(map(is_cases, nodes))
        listed = [len(choices[name]) if name in choices else _FEWEST_POINTS for name in self._names]
        self._fewest = min(_FEWEST_POINTS, prod(listed)) if listed else 1
        numbers = [node.value for node in nodes if isinstance(node, Number)]
        self._constant_bits = max((max(n.numerator, n.denominator).bit_length() for n in numbers), default=0)
        both = (self._of_truth, self._of_answer)
        self._corners = _merged(one.corners for one in both)
        self._breaks = _merged(one.breaks for one in both)
        self._tried = defaultdict[Agreement, list[Point]](list)
        self._pieces_of_one: set[Piece] = set()

    def verdict(self, observed: Sequence[Point]) -> bool | None:
        """Whether the two are equal, or None if too few points could be decided."""
        points = (snapped(point, self._choices) for point in self._points())
        if any(self._refutes(point) for point in _without_repeats(points)) or self._some_box_differs():
            return False
        if any(self._observation_refutes(point) for point in observed):
            return False
        if self._hidden_piece_differs():
            return False
        if len(self._agreeing) < self._fewest:
            return None
        if self._ranges and not self._breaks and not self._tried[Agreement.AGREE]:
            return None  # all points in range are blurred, and a smooth formula can be judged outside it
        # log(a) - log(b) is log(a/b), on a smaller domain. But log(a) lacks a whole piece of log(abs(a)).
        return all(
            any(side(corner, point) == sign for point in self._agreeing)
            for corner, sign in self._pieces_of_one
        )

    @property
    def _agreeing(self) -> list[Point]:
        return self._tried[Agreement.AGREE] + self._tried[Agreement.BLURRED]

    def _some_box_differs(self) -> bool:
        """Whether they differ in one of the boxes that their conditions mark off, however small it is."""
        if not self._has_cases:
            return False
        for box, (answer, truth) in regions([self._answer, self._truth], self._ranges, self._choices):
            for point in points_in(box, [answer, truth], _POINTS_IN_A_BOX) if answer != truth else ():
                outcome = self._compare_at(answer, truth, point, self._constant_bits)
                if outcome in (Agreement.DIFFER, Agreement.ANSWER_UNDEFINED) and self._refutes(point):
                    return True
        return False

    def _hidden_piece_differs(self) -> bool:
        """Whether they differ on a piece where no point is sharp, as `exp(A) + min(A, 1e6)` has past 1e6.

        Smooth pieces that are equal there stay equal up to the next break. So each is taken as a formula of
        its own, and tested at a sharp point.
        """
        unclear = self._tried[Agreement.BLURRED] + self._tried[Agreement.UNDECIDED]
        if not unclear or not self._corners:
            return False
        sharp = self._tried[Agreement.AGREE]
        seen = {_sides(self._corners, point) for point in sharp}
        for corner_sides, point in {_sides(self._corners, point): point for point in unclear}.items():
            if corner_sides in seen or None in corner_sides:
                continue
            answer, truth = _piece_at(point, self._answer), _piece_at(point, self._truth)
            breaks = [*Landmarks(answer).breaks, *Landmarks(truth).breaks]
            wanted = _sides(breaks, point)
            near = next((other for other in sharp if _sides(breaks, other) == wanted), None)
            if near and self._compare_at(answer, truth, near, self._constant_bits) is Agreement.DIFFER:
                return True
        return False

    def _points(self) -> Iterator[Point]:
        wanted = max(_FEWEST_POINTS, min(_SCATTERED_POINTS, _SCATTERED_NODES // self._size))
        for point in self._affordable(scattered(self._names, self._ranges)):
            yield point
            if len(self._agreeing) == wanted:
                break

        both = (self._of_truth, self._of_answer)
        search = Search([self._truth, self._answer], self._ranges, _merged(one.edges for one in both))
        if self._breaks:
            yield from self._affordable(search.around(self._breaks, self._corners))
        # A few sharp points speak for the whole of a smooth formula, but not for each of several pieces.
        sharp, blurred = self._tried[Agreement.AGREE], self._tried[Agreement.BLURRED]
        if len(sharp) < _FEWEST_POINTS or (self._corners and blurred):
            yield from self._affordable(search.around(_merged(one.slopes for one in both)))

    def _affordable(self, points: Iterator[Point]) -> Iterator[Point]:
        return (point for _, point in zip(range(_AIMED_NODES // self._size), points, strict=False))

    def _refutes(self, point: Point) -> bool:
        outcome = self._compare(point)
        if outcome is Agreement.ANSWER_UNDEFINED and self._names <= {*self._ranges, *self._choices}:
            return True
        return outcome is Agreement.DIFFER

    def _observation_refutes(self, point: Point) -> bool:
        outcome = self._compare(point)
        if outcome is Agreement.TRUTH_UNDEFINED and rough_value(self._answer, point) is not None:
            self._note_pieces(self._of_answer, point)
        return outcome is Agreement.DIFFER

    def _compare(self, point: Point) -> Agreement:
        outcome = self._compare_at(self._answer, self._truth, point, self._constant_bits)
        self._tried[outcome].append(point)
        if outcome is Agreement.ANSWER_UNDEFINED:
            self._note_pieces(self._of_truth, point)
        return outcome

    def _note_pieces(self, landmarks: Landmarks, point: Point) -> None:
        """Notes the pieces that hold at a point where only the formula with these landmarks has a value."""
        sides = ((corner, side(corner, point)) for corner in landmarks.corners)
        self._pieces_of_one.update((corner, sign) for corner, sign in sides if sign)


def _without_repeats(points: Iterable[Point]) -> Iterator[Point]:
    seen = set()
    for point in points:
        if (values := frozenset(point.items())) not in seen:
            seen.add(values)
            yield point


def _sides(landmarks: list[Expression], point: Point) -> tuple[int | None, ...]:
    return tuple(side(landmark, point) for landmark in landmarks)


def _merged(lists: Iterable[list[Expression]]) -> list[Expression]:
    return list(dict.fromkeys(expression for one in lists for expression in one))


def _piece_at(point: Point, expression: Expression) -> Expression:
    """The formula with each abs, max and min replaced by the branch that it takes at the point."""
    expression = map_children(expression, partial(_piece_at, point))
    if argument := absolute_of(expression):
        return _branch(point, "max", argument, negation(argument))
    if isinstance(expression, Call) and expression.function in ("max", "min"):
        return reduce(partial(_branch, point, expression.function), expression.arguments)
    return expression


def _branch(point: Point, function: str, left: Expression, right: Expression) -> Expression:
    sign = side(difference(left, right), point)
    if sign is None:
        return call(function, left, right)
    larger, smaller = (left, right) if sign > 0 else (right, left)
    return larger if function == "max" else smaller
