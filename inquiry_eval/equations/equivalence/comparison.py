"""Compares two formulas at one point, raising the precision until the balls decide."""

from enum import Enum, auto

from flint import arb, fmpq

from inquiry_eval.equations.numeric.balls import (
    PRECISIONS,
    Evaluator,
    Point,
    Undefined,
    Unsettled,
    Value,
    magnitude,
    may_be_zero,
    precision,
)
from inquiry_eval.equations.numeric.fitting import agree_as_shown
from inquiry_eval.equations.syntax.tree import Expression

_AGREEING_BITS = 133  # 40 digits
_MOST_BITS = PRECISIONS[-1] - 1024  # leaves room for rounding errors
_KEEP_ALL_DETAIL = ("pi", "log", "sqrt", "cbrt", "abs", "max", "min")


class Agreement(Enum):
    """How two formulas compare at one point."""

    DIFFER = auto()
    """They certainly differ: the balls do not overlap."""
    AGREE = auto()
    """They agree to 40 digits beyond the finest detail of either."""
    BLURRED = auto()
    """They agree to 40 digits, and each has detail too fine for any precision."""
    UNDECIDED = auto()
    ANSWER_UNDEFINED = auto()
    TRUTH_UNDEFINED = auto()


def compare_at(answer: Expression, truth: Expression, point: Point, constant_bits: int) -> Agreement:
    """Compares them at the point, at the lowest precision that decides.

    They must agree to `constant_bits` more bits, the length of their longest number, so that 60 digits of pi
    do not pass for pi.
    """
    for bits in PRECISIONS:
        try:
            with precision(bits):
                return _compare(answer, truth, point, constant_bits)
        except Unsettled:
            continue
    return Agreement.UNDECIDED


def compare_as_shown(
    answer: Expression, truth: Expression, point: Point, constant_bits: int, digits: int | None
) -> Agreement:
    """As `compare_at`, but they agree if only the rounding of the answer's constants sets them apart."""
    exactly = compare_at(answer, truth, point, constant_bits)
    if exactly not in (Agreement.DIFFER, Agreement.ANSWER_UNDEFINED):
        return exactly
    try:
        with precision(PRECISIONS[0]):
            agree = agree_as_shown(answer, truth, point, digits)
    except Undefined:
        return exactly
    return Agreement.UNDECIDED if agree is None else Agreement.AGREE if agree else exactly


def _compare(answer: Expression, truth: Expression, point: Point, constant_bits: int) -> Agreement:
    of_answer, of_truth = _DetailEvaluator(point), _DetailEvaluator(point)
    try:
        expected = of_truth.value(truth)
    except Undefined:
        return Agreement.TRUTH_UNDEFINED
    try:
        gap = of_answer.value(answer) - expected
    except Undefined:
        return Agreement.ANSWER_UNDEFINED
    if not may_be_zero(gap):
        return Agreement.DIFFER
    if gap == fmpq(0):
        return Agreement.AGREE

    def agree_to(bits: int) -> bool:
        return arb(gap).abs_upper() * arb(2) ** bits <= arb(expected).abs_lower()

    # Twice the detail, since a small term may act only through its square, as in cos.
    wanted = [_AGREEING_BITS + constant_bits + 2 * one.detail for one in (of_answer, of_truth)]
    if max(wanted) > _MOST_BITS:
        return (
            Agreement.BLURRED
            if min(wanted) > _MOST_BITS and agree_to(_AGREEING_BITS)
            else Agreement.UNDECIDED
        )
    if agree_to(max(wanted)):
        return Agreement.AGREE
    raise Unsettled


class _DetailEvaluator(Evaluator):
    """Notes how many bits below a result its finest detail lies, such as the 1e-200 in `A + 1e-200`."""

    detail = 0

    def sum(self, terms: list[Value]) -> Value:
        sizes = [magnitude(term) for term in terms if not may_be_zero(term)]
        if sizes:
            self.detail = max(self.detail, max(sizes) - min(sizes))
        return super().sum(terms)

    def power(self, base: Value, exponent: Value) -> Value:
        self._note_argument(exponent)
        return super().power(base, exponent)

    def call(self, function: str, arguments: list[Value]) -> Value:
        if function not in _KEEP_ALL_DETAIL:
            self._note_argument(arguments[0])
        if function in ("tanh", "coth"):
            # These fall short of 1 by about exp(-2x), which is 3x bits.
            self.detail = max(self.detail, 3 * int(min(abs(float(arb(arguments[0]))), _MOST_BITS)))
        return super().call(function, arguments)

    def _note_argument(self, argument: Value) -> None:
        """Counts an argument's size as detail, since exp is flat at a tiny one and atan at a huge one."""
        if not may_be_zero(argument):
            self.detail = max(self.detail, abs(magnitude(argument)))
