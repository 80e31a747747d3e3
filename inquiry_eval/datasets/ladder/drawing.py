"""Grows fair equations part by part, from seeded choices.

Any change here, or to a rule that this uses, changes the equations and so needs a new task version.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, cycle, product
from typing import TypeVar

from inquiry_eval.datasets.ladder.bounds import Unfair, bounds
from inquiry_eval.datasets.ladder.grammar import FACTORS, TOP_LEVEL, Grammar, inputs_at
from inquiry_eval.datasets.ladder.merging import base_of, expanded_terms, factors_of, monomials
from inquiry_eval.datasets.ladder.visibility import is_visible, typical_size, values
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    add,
    multiply,
    rename,
    variables,
    walk,
)
from inquiry_eval.seeding import seeded_below, shuffled

T = TypeVar("T")

# An option that is listed twice is twice as likely. A factor or a power of 1 is none.
_FACTORS = (1,) * 8 + FACTORS
_INPUT_POWERS = (1,) * 9 + (2, 2, 3)
_BRACKET_POWERS = (1,) * 21 + (2, 2, 3)
_OPERATORS = "+-*/"
_CALL_ODDS = 4

_LARGEST_PART = 7
_LARGEST_ARGUMENT = 3
_TYPICAL_SIZES = (0.05, 2000)
_MOST_TERMS_BELOW = 8
_JOIN_TRIES = 3
_PART_TRIES = 25
_MOST_REPEATS = 1000


def expressions(grammar: Grammar, level: int, seed: int) -> Iterator[Expression]:
    """A level's equations in order. Level 1 starts again when all are used; the others never repeat."""
    if level == 1:
        return cycle(_distinct(iter(_first_level(grammar, seed)), grammar))
    drawn = (_Draw(grammar, level, seed, attempt).equation() for attempt in count())
    return _distinct((expression for expression in drawn if expression), grammar)


def _first_level(grammar: Grammar, seed: int) -> list[Expression]:
    """Level 1 in a seeded order. A member is listed once for each way to draw it, so likely ones lead."""
    alone = Variable("A")
    cores = [_raised(alone, power) for power in _INPUT_POWERS]
    if grammar.functions:
        arguments = [_scaled(core, factor) for core, factor in product(cores, _FACTORS)]
        cores = [Call(function, (argument,)) for function, argument in product(grammar.functions, arguments)]
    fair = [core for core in cores if _is_fair(core, grammar, 1)]
    members = [_scaled(core, factor) for core, factor in product(fair, _FACTORS)]
    return shuffled(members, grammar.name, 1, seed)


def _distinct(drawn: Iterator[Expression], grammar: Grammar) -> Iterator[Expression]:
    """Skips an expression that has the same values as an earlier one. Ends when only repeats come."""
    seen, repeats = set(), 0
    for expression in drawn:
        mark = tuple(f"{value:.7e}" for value in values(expression, grammar)[:3])
        repeats = repeats + 1 if mark in seen else 0
        if repeats == 0:
            seen.add(mark)
            yield expression
        elif repeats > _MOST_REPEATS + len(seen) * 20:
            return


class _Draw:
    """One attempt at an equation."""

    def __init__(self, grammar: Grammar, level: int, seed: int, attempt: int) -> None:
        self._grammar = grammar
        self._level = level
        self._inputs = inputs_at(level)
        self._key = f"{grammar.name} {level} {seed} {attempt}"
        self._choices = count()

    def equation(self) -> Expression | None:
        """Returns a fair expression of the level that uses every input, or None if the attempt fails."""
        part = self._part(self._level)
        if part is None or len(variables(part)) < len(self._inputs):
            return None
        if self._grammar.functions and not _has_call(part):
            return None
        whole = self._term(part)
        return whole if _is_fair(whole, self._grammar, self._level) else None

    def _part(self, size: int, last_operators: str = _OPERATORS) -> Expression | None:
        """A fair expression with `size` occurrences, or None if this attempt leads nowhere."""
        part, grown = self._wrapped(Variable(self._choose(self._inputs)), 1), 1
        failures = 0
        while grown < size:
            added = self._choose(range(1, min(grown + 1, size - grown, _LARGEST_PART) + 1))
            operators = last_operators if grown + added == size else _OPERATORS
            if joined := self._extended(part, grown, added, operators):
                part, grown, failures = joined, grown + added, 0
            elif (failures := failures + 1) == _PART_TRIES:
                return None
        return part

    def _extended(self, part: Expression, size: int, added: int, operators: str) -> Expression | None:
        """Joins a new part with `added` occurrences to `part`. Returns None if no try is fair."""
        # A large part already holds most simple terms, so it gets a product, tried under several renamings.
        is_large = size > _LARGEST_PART
        extra = self._part(added, "*/" if is_large else _OPERATORS)
        if extra is None:
            return None
        for attempt in range(_JOIN_TRIES * (added if is_large else 1)):
            if attempt and attempt % _JOIN_TRIES == 0:
                others = shuffled(self._inputs, self._key, next(self._choices))
                extra = rename(extra, dict(zip(self._inputs, others, strict=True)))
            joined = self._joined(part, extra, operators)
            if _is_fair(joined, self._grammar, size + added):
                return self._wrapped(joined, size + added)
        return None

    def _joined(self, first: Expression, second: Expression, operators: str) -> Expression:
        left, right = self._choose([(first, second), (second, first)])
        operator = self._choose(operators)
        sign = 1 if operator in "+*" else -1
        if operator in "+-":
            return add([(1, self._term(left)), (sign, self._term(right))])
        factors = [*factors_of(left), *((sign * side, factor) for side, factor in factors_of(right))]
        return Product(tuple(sorted(factors, key=lambda part: (-part[0], _place(part[1])))))

    def _wrapped(self, part: Expression, size: int) -> Expression:
        """Returns the part, which by chance is put in a function or raised to a power, if that is fair."""
        if self._grammar.functions and _can_be_argument(part, size) and self._choose(range(_CALL_ODDS)) == 0:
            wrapped: Expression = Call(self._choose(self._grammar.functions), (self._term(part),))
        else:
            wrapped = _raised(part, self._choose(_INPUT_POWERS if size == 1 else _BRACKET_POWERS))
        return wrapped if wrapped is part or _is_fair(wrapped, self._grammar, size) else part

    def _term(self, part: Expression) -> Expression:
        """Returns the part, by chance with a whole factor, unless it is a sum."""
        return part if isinstance(part, Sum) else _scaled(part, self._choose(_FACTORS))

    def _choose(self, options: Sequence[T]) -> T:
        return options[seeded_below(len(options), self._key, next(self._choices))]


def _is_fair(expression: Expression, grammar: Grammar, size: int) -> bool:
    """Whether an expression with `size` occurrences keeps every rule of the ladder."""
    # An answer that is multiplied out must stay small enough to write and to grade.
    above, below = expanded_terms(expression)
    if above > 3 * size + size * size // 20 or below > _MOST_TERMS_BELOW:
        return False
    try:
        bounds(expression, grammar)
        if not _TYPICAL_SIZES[0] <= typical_size(expression, grammar) <= _TYPICAL_SIZES[1]:
            return False
        monomials(expression)
    except Unfair:
        return False
    return is_visible(expression, grammar, _least_change(size))


def _least_change(size: int) -> float:
    """The share by which any edit must move the value of a part with `size` occurrences.

    At the top level it is 0.1%, which always shows in four digits. A smaller part needs more, since what is
    added to it later dilutes the change.
    """
    room = TOP_LEVEL / size
    return min(0.02, 0.001 * room * math.sqrt(room))


def _can_be_argument(part: Expression, size: int) -> bool:
    """Whether a part may go in a function. No input may recur in it, or an angle could swing to and fro."""
    return size <= _LARGEST_ARGUMENT and len(variables(part)) == size and not _has_call(part)


def _has_call(expression: Expression) -> bool:
    return any(isinstance(node, Call) for node in walk(expression))


def _place(factor: Expression) -> str:
    """A key that sorts a product's inputs first, in alphabetical order."""
    base = base_of(factor)
    return base.name if isinstance(base, Variable) else "last"


def _scaled(part: Expression, factor: int) -> Expression:
    return part if factor == 1 else multiply([(1, Number(Fraction(factor))), (1, part)])


def _raised(part: Expression, power: int) -> Expression:
    return part if power == 1 else Power(part, Number(Fraction(power)))
