"""Finds the arithmetic in a Thought, and checks it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from inquiry_eval.equations.numeric.evaluation import Point, evaluate
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.parser import parse_normalised
from inquiry_eval.equations.syntax.tree import Expression, Number, signed_terms, variables
from inquiry_eval.errors import Unreadable, excerpt
from inquiry_eval.evidence.thoughts.context import Context, Finding
from inquiry_eval.evidence.thoughts.lexicon import DENIED_AFTER, DENIED_BEFORE

NUMBER = r"-?\d{1,30}(?:\.\d{1,30})?"
_PIECE = re.compile(
    r"(?P<number>\d{1,30}(?:\.\d{1,30})?)|(?P<word>[A-Za-z][\w']*)|(?P<sign>[-+*/^()=≈])|(?P<gap> )|.|\n"
)
# A sign that is not just that of a negative number, or a product written with no sign.
_OPERATION = re.compile(r"[+*/^]|-(?!\d)|[\dA-Z)] ?-|\b\w ?-|\)\(|\d[(A-Z]|[A-Z]{2}")
_SAYS_EQUALS = re.compile(
    r"(?<=[\w)])(?:,? (?:which|that) | )(?:(?:would|should|only|just|still|also|indeed) )?"
    r"(?:is equal to|equals?|is|be|makes?|gives?(?: us| me)?|yields?|predicts?|evaluates? to|simplifies to"
    r"|(?:works?|comes?) (?:out )?to|produces?|results? in)"
    r"(?: (?:only|just|exactly|indeed))?(?: (about|roughly|approximately))? (?=-?\d)"
)
# "= 6, plus 4 makes 10" is a second sum that starts from the result of the first.
_CARRIED_ON = re.compile(
    rf"= ({NUMBER}),? (?:and )?(?:then )?(plus|minus|times|over|divided by) (?:an? \w{{1,12}} of )?(?=\d)",
    re.I,
)
_POINT = re.compile(rf"\({NUMBER}(?:, ?{NUMBER}){{1,20}}\)")
_SIGNS = {"plus": "+", "minus": "-", "times": "*", "over": "/", "divided by": "/"}
_MOST_SUMS = 60
_LONGEST_SIDE = 200


class _Side(NamedTuple):
    """What stands on one side of an equals sign."""

    text: str
    expression: Expression

    @property
    def is_number(self) -> bool:
        terms = signed_terms(self.expression)
        return len(terms) == 1 and isinstance(terms[0][1], Number)


def check_sums(text: str, context: Context) -> list[Finding]:
    """For each sum that the cleaned text works out, whether it is right.

    A formula of the inputs is right if it has the stated value at an observation or at values the text gives.
    "2 + 3 = 6, which is false" is right if 6 was observed: the equality is quoted in order to deny it.
    """
    if not _OPERATION.search(text):
        return []
    inputs, output, seen = context.inputs, context.output, context.seen
    text = _POINT.sub("that point", text)
    text = _SAYS_EQUALS.sub(lambda match: " ≈ " if match[1] else " = ", text)
    for _ in range(4):
        text = _CARRIED_ON.sub(lambda match: f"= {match[1]} ; {match[1]} {_SIGNS[match[2].lower()]} ", text)
    names = (*inputs, output)
    points: list[Point] = [one.values for one in seen]
    points += _stated_points(text, inputs, points)
    results = []
    sums = (span for span in mathematics_in(text, names) if re.search("[=≈]", text[slice(*span)]))
    for start, end in islice(sums, _MOST_SUMS):
        run = text[start:end]
        sides = [_side(part, names) for part in re.split("[=≈]", run)]
        numeric = [side for side in sides if side and not variables(side.expression)]
        formulas = [side for side in sides if side and _is_formula(side, output)]
        loosely = "≈" in run
        if len(numeric) > 1 and not all(side.is_number for side in numeric):
            holds = all(_equal(one, other, loosely) for one, other in pairwise(numeric))
        elif numeric and formulas and points:
            values = (evaluate(formulas[-1].expression, point) for point in reversed(points))
            holds = any(_agree(value, numeric[0], loosely) for value in values)
        else:
            continue
        if not holds and _is_denied(text, start, end):
            holds = any(_agree(one.result, side, loosely) for side in numeric for one in seen)
        results.append(Finding(holds, "" if holds else f"{excerpt(run, 80)} is wrong"))
    return results


def _is_denied(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 30) : start], text[end : end + 60]
    return bool(DENIED_BEFORE.search(before.lower()) or DENIED_AFTER.match(after.lower()))


def _is_formula(side: _Side, output: str) -> bool:
    used = variables(side.expression)
    return bool(used) and output not in used and side.text not in used


def mathematics_in(text: str, names: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of numbers, variables and signs."""
    run, after_operand = "", False
    for piece in _PIECE.finditer(text + "."):
        is_operand = bool(piece["number"] or (piece["word"] and _is_mathematics(piece["word"], names)))
        # Two operands with only a space between, as in "row 3 4*1", belong to different stretches.
        if not (is_operand or piece["sign"] or piece["gap"]) or (
            is_operand and after_operand and run.endswith(" ")
        ):
            if run.strip():
                yield piece.start() - len(run), piece.start()
            run = ""
        if is_operand or piece["sign"] or piece["gap"]:
            run += piece[0]
        after_operand = is_operand or (after_operand and bool(piece["gap"]))


@lru_cache(maxsize=8192)
def _is_mathematics(word: str, names: tuple[str, ...]) -> bool:
    return (
        word in names
        or word in ("sqrt", "pi")
        or (word.isupper() and all(letter in names for letter in word))
    )


@lru_cache(maxsize=4096)
def _side(text: str, names: tuple[str, ...]) -> _Side | None:
    text = text.strip()
    if len(text) > _LONGEST_SIDE:
        return None
    # Brackets of the sentence, as in "(2*3 = 6)" or "6 (as seen)", are not the sum's.
    while text.count("(") > text.count(")"):
        text = (text[1:] if text.startswith("(") else text[: text.rindex("(")]).strip()
    while text.count(")") > text.count("("):
        text = text[: text.rindex(")")].strip()
    text = re.sub(r"(?<=\d) \([-\d. ]*\)$", "", text).rstrip("+-*/^ ")
    try:
        return _Side(text, parse_normalised(text, Names(names)))
    except Unreadable:
        return None


def _stated_points(text: str, inputs: tuple[str, ...], points: Sequence[Point]) -> list[Point]:
    """The point that the text sets up with "A = 2", if any. Other inputs keep their latest values."""
    stated: Mapping[str, Fraction] = {
        name: Fraction(value)
        for name, value in re.findall(rf"\b(\w{{1,64}}) ?= ?({NUMBER})", text)
        if name in inputs
    }
    point = {**(points[-1] if points else {}), **stated}
    return [point] if stated and len(point) == len(inputs) else []


def _equal(one: _Side, other: _Side, loosely: bool) -> bool:
    """Whether two sides are equal. The rounded one may stand first, as in "44.666667 = 134/3"."""
    if _agree(evaluate(one.expression, {}), other, loosely):
        return True
    return one.is_number and _agree(evaluate(other.expression, {}), one, loosely)


def _agree(value: Fraction | None, stated: _Side, loosely: bool) -> bool:
    """Whether the stated number is the value, allowing a decimal to be rounded or cut at its last place."""
    claimed = evaluate(stated.expression, {})
    if value is None or claimed is None:
        return False
    places = [len(decimals) for decimals in re.findall(r"\.(\d+)", stated.text)]
    slack = Fraction(1, 10 ** min(places)) if places else Fraction(1, 2) if loosely else 0
    return value == claimed or abs(value - claimed) < slack
