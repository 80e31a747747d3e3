"""The kinds of equation set: drawn from a family, listed, or endless with levels.

Each has a `description`, the `sizes` that it offers, a sentence on its `operators` for the prompt, and
`select`, which returns the equations of a run.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import count as counting, islice, zip_longest
from string import ascii_uppercase
from typing import ClassVar, TypeVar

from inquiry_eval import limits
from inquiry_eval.datasets.ladder.drawing import expressions
from inquiry_eval.datasets.ladder.grammar import DIGITS, TOP_LEVEL, Grammar, inputs_at
from inquiry_eval.datasets.split import is_in, ladder_keeps, listed_side
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.families.members import Family, members
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Power,
    add,
    is_cases,
    is_condition,
    multiply,
    plain,
    signed_terms,
    walk,
)
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError
from inquiry_eval.regimes import drawing
from inquiry_eval.regimes.world import Regimes
from inquiry_eval.seeding import seeded_below, shuffled

T = TypeVar("T")

_USUAL_AT_EACH_LEVEL = 10


@dataclass(frozen=True)
class FamilySet:
    """A set drawn from a finite family. Its sizes are numbers of inputs."""

    description: str
    prefix: str
    family: Family
    sizes: tuple[int, ...]
    usual_count: int | None
    """How many the set holds when no count is given; None for every member."""

    @property
    def operators(self) -> str:
        brackets = " It has brackets." if self.family.brackets else ""
        numbers = "It may hold whole numbers." if self.family.intercept else "It holds no numbers."
        return f"The equation uses no operators but +, -, * and /. {numbers}{brackets}"

    def select(
        self, sizes: Sequence[int], count: int | None, seed: int, split: str | None = None
    ) -> list[Equation]:
        """Draws `count` members by the seed. With no count, returns the usual ones, whatever the seed."""
        if count is None:
            return [one for one in self._usual() if len(one.inputs) in sizes and is_in(split, one)]
        _check_count(count, sum(map(self._capacity, sizes)))
        draws = ((one for one in self._draw(size, f"draw {seed}") if is_in(split, one)) for size in sizes)
        return _first(count, interleaved(draws))

    def _usual(self) -> Iterator[Equation]:
        if self.family.intercept:
            return map(self._with_constants, range(members(Family(), _letters(3)).size))
        return islice(interleaved(self._draw(size, "usual") for size in self.sizes), self.usual_count)

    def _capacity(self, size: int) -> int:
        """How many equations of that size can be drawn."""
        plain_ones = members(Family(), _letters(size)).size if self.family.brackets else 0
        return members(self.family, _letters(size)).size - plain_ones

    def _draw(self, size: int, key: str) -> Iterator[Equation]:
        """Yields each member of that size once, in the order that the key fixes."""
        everything = members(self.family, _letters(size))
        width, seen = len(str(everything.size - 1)), set[int]()
        for attempt in counting():
            if len(seen) == everything.size:
                return
            index = seeded_below(everything.size, key, size, attempt)
            if index not in seen:
                seen.add(index)
                expression = everything.member(index)
                if not self.family.brackets or "(" in plain(expression):
                    yield self._equation(f"{index:0{width}}", size, expression)

    def _with_constants(self, index: int) -> Equation:
        """One of the 58 three-input equations, with its seeded constants."""
        terms = list(signed_terms(members(Family(), _letters(3)).member(index)))
        if self.family.coefficients:
            scales = (_seeded_number(2, "coefficient", index, place) for place in range(len(terms)))
            terms = [(sign, multiply([(1, next(scales)), (1, term)])) for sign, term in terms]
        intercept = (1 if seeded_below(2, "sign", index) else -1, _seeded_number(1, "intercept", index))
        return self._equation(f"{index:02}", 3, add([*terms, intercept]))

    def _equation(self, number: str, size: int, expression: Expression) -> Equation:
        name = f"{self.prefix}{size}-{number}"
        return Equation(_letters(size), ascii_uppercase[size], expression, name=name, family=self.family)


@dataclass(frozen=True)
class ListedSet:
    """A set that is given as a list, and loaded on first use. Its sizes are numbers of inputs."""

    description: str
    load: Callable[[], Iterable[World]]

    @cached_property
    def equations(self) -> list[World]:
        listed = list(islice(self.load(), limits.EQUATIONS + 1))
        if not 1 <= len(listed) <= limits.EQUATIONS:
            raise InquiryError(f"An equation set must hold 1 to {limits.EQUATIONS:,} equations.")
        return list(_with_ids(listed))

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(sorted({len(equation.inputs) for equation in self.equations}))

    @property
    def operators(self) -> str:
        """A sentence on what the set's equations are made of. It covers them all, so it hints at none."""
        if not all(world.formula for world in self.equations):
            return ""
        nodes = [node for world in self.equations if world.formula for node in walk(world.formula)]
        extras = ["brackets"]
        if any(isinstance(node, Number) for node in nodes):
            extras.append("numbers")
        if any(isinstance(node, Power) for node in nodes):
            extras.append("powers (**)")
        if any(map(is_cases, nodes)):
            extras.append("conditions (x if condition else y)")
        calls = (node for node in nodes if not is_cases(node) and not is_condition(node))
        extras += sorted({node.function for node in calls if isinstance(node, Call)})
        return f"The equation may use +, -, *, /, {', '.join(extras)}, and nothing else."

    def select(
        self, sizes: Sequence[int], count: int | None, seed: int, split: str | None = None
    ) -> list[World]:
        """Returns the equations of those sizes in the list's order, or a seeded sample of `count`."""
        chosen = [one for one in listed_side(split, self.equations) if len(one.inputs) in sizes]
        return chosen if count is None else _first(count, shuffled(chosen, "draw", seed))


@dataclass(frozen=True)
class LevelledSet(ABC):
    """An endless set, drawn level by level. Its sizes are levels, and not numbers of inputs."""

    sizes: ClassVar[tuple[int, ...]] = (1, 2, 4, 8, 16, 32)
    top_level: ClassVar[int]
    refused: ClassVar[tuple[str, ...]] = ()
    """The task arguments that would make untrue what its learners are told."""

    description: str

    @property
    @abstractmethod
    def operators(self) -> str: ...

    @abstractmethod
    def at_level(self, level: int, seed: int, split: str | None = None) -> Iterator[Equation]:
        """Yields one level's equations in their fixed order. Their ids do not depend on the split."""

    def select(
        self, sizes: Sequence[int], count: int | None, seed: int, split: str | None = None
    ) -> list[Equation]:
        """Draws from each level in turn, so that a larger count only adds to the end."""
        draws = interleaved(self.at_level(level, seed, split) for level in sizes)
        if count is None:
            return list(islice(draws, _USUAL_AT_EACH_LEVEL * len(sizes)))
        return _first(count, draws)


@dataclass(frozen=True)
class LadderSet(LevelledSet):
    """Equations whose level is the number of times that inputs occur."""

    top_level = TOP_LEVEL

    grammar: Grammar

    @property
    def operators(self) -> str:
        parts = "+, -, *, /, brackets, whole factors from 2 to 5, and the powers **2 and **3"
        functions = ", ".join(self.grammar.functions)
        calls = f" It also uses one or more of {functions}; log is natural, and angles are in radians."
        return (
            f"The equation may use {parts}.{calls if functions else ''} "
            "It holds no other numbers. An input may occur more than once."
        )

    def at_level(self, level: int, seed: int, split: str | None = None) -> Iterator[Equation]:
        grammar, inputs = self.grammar, inputs_at(level)
        for index, expression in enumerate(expressions(grammar, level, seed)):
            equation = Equation(
                inputs,
                ascii_uppercase[len(inputs)],
                expression,
                name=f"{grammar.name}{level}-seed{seed}-{index:03}",
                ranges=dict.fromkeys(inputs, (Fraction(grammar.low), Fraction(grammar.high))),
                level=level,
                digits=DIGITS,
                enforce_ranges=True,
            )
            if ladder_keeps(split, equation):
                yield equation


class RegimeSet(LevelledSet):
    """Worlds whose level is the number of boundaries between their regimes."""

    top_level = drawing.TOP_LEVEL
    refused = ("noise", "digits", "distractors")
    operators = "The equation has a case for each regime, whose law uses only +, -, * and /."

    def at_level(self, level: int, seed: int, split: str | None = None) -> Iterator[Regimes]:
        seen = set[str]()
        for index in counting():
            world = Regimes.of(
                drawing.draw(level, seed, level, index), f"regimes{level}-seed{seed}-{index:03}"
            )
            if is_in(split, world) and world.text not in seen:
                seen.add(world.text)
                yield world


EquationSet = FamilySet | ListedSet | LevelledSet


def interleaved(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """Yields one item from each group in turn, until all are used up."""
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)


def _letters(size: int) -> tuple[str, ...]:
    return tuple(ascii_uppercase[:size])


def _seeded_number(low: int, *key: object) -> Number:
    """A whole number from `low` to 9."""
    return Number(Fraction(low + seeded_below(10 - low, *key)))


def _first(count: int, equations: Iterable[T]) -> list[T]:
    chosen = list(islice(equations, count))
    _check_count(count, len(chosen))
    return chosen


def _check_count(count: int, available: int) -> None:
    if count > available:
        raise InquiryError(f"count is {count}, but the set has only {available} equations to draw from.")


def _with_ids(equations: Sequence[World]) -> Iterator[World]:
    """Gives the equations distinct names that are safe in a file name and in `--sample-id`."""
    taken: Counter[str] = Counter()
    for position, equation in enumerate(equations, 1):
        letters = "".join(
            c for c in unicodedata.normalize("NFKD", equation.name) if not unicodedata.combining(c)
        )
        stem = re.sub(r"[^\w.]+", "-", letters.replace("'", "")).strip("-.")[:60] or f"eq-{position:03}"
        # Inspect reads the ids 7 and 007 as one.
        name = stem = f"eq-{stem}" if stem.isdigit() else stem
        while taken[name.casefold()]:
            taken[stem.casefold()] += 1
            name = f"{stem}-{taken[stem.casefold()]}"
        taken[name.casefold()] += 1
        yield replace(equation, name=name)
