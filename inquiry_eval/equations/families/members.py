"""The finite families of equations, each input used once, counted up to algebraic equality.

A family is a small grammar, not a list, so its size and any one member are known at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations

from inquiry_eval.equations.syntax.tree import Expression, Number, Variable, add, multiply


@dataclass(frozen=True)
class Family:
    """What the members may hold beyond + - * /."""

    brackets: bool = False
    intercept: bool = False
    coefficients: bool = False
    distractors: int = 0


class Leaf:
    """One variable or number."""

    size = 1

    def __init__(self, expression: Number | Variable) -> None:
        self.expression = expression

    def member(self, index: int) -> Expression:
        return self.expression


class Either:
    """The members of each option in turn."""

    def __init__(self, options: Sequence["Members"]) -> None:
        self.options = options
        self.size: int = sum(option.size for option in options)

    def member(self, index: int) -> Expression:
        for option in self.options:
            if index < option.size:
                return option.member(index)
            index -= option.size
        raise IndexError(index)


class Pairs:
    """Every left member joined to every right member by one operator."""

    def __init__(self, left: "Members", operator: str, right: "Members") -> None:
        self.left, self.operator, self.right = left, operator, right
        self.size: int = left.size * right.size

    def member(self, index: int) -> Expression:
        first, second = divmod(index, self.right.size)
        left, right = self.left.member(first), self.right.member(second)
        if self.left is ZERO:
            return add([(-1, right)])
        join = add if self.operator in "+-" else multiply
        return join([(1, left), (1 if self.operator in "+*" else -1, right)])


Members = Leaf | Either | Pairs
ZERO = Leaf(Number(Fraction(0)))
Inputs = tuple[str, ...]


@lru_cache(maxsize=64)
def members(family: Family, inputs: Inputs) -> Members:
    """The family's grammar. The order of its members is fixed: sample ids and seeded draws depend on it."""

    def splits(names: Inputs) -> Iterator[tuple[Inputs, Inputs]]:
        for size in range(1, len(names)):
            for chosen in combinations(names, size):
                yield chosen, tuple(name for name in names if name not in chosen)

    def ordered_splits(names: Inputs) -> Iterator[tuple[Inputs, Inputs]]:
        return ((first, rest) for first, rest in splits(names) if first[0] == names[0])

    @cache
    def factors(names: Inputs) -> Members:
        if len(names) == 1:
            return Leaf(Variable(names[0]))
        return sums(names) if family.brackets else Either([])

    @cache
    def products(names: Inputs) -> Members:
        return _any_of(Pairs(factors(first), "*", numerators(rest)) for first, rest in ordered_splits(names))

    @cache
    def numerators(names: Inputs) -> Members:
        return _any_of([factors(names), products(names)])

    @cache
    def terms(names: Inputs) -> Members:
        quotients = [Pairs(numerators(top), "/", numerators(bottom)) for top, bottom in splits(names)]
        bare = factors(names) if len(names) == 1 else _any_of([products(names), *quotients])
        return Pairs(_numbers(2, 9), "*", bare) if family.coefficients else bare

    @cache
    def sums(names: Inputs) -> Members:
        return _any_of(
            Pairs(terms(first), sign, led_by_plus(rest))
            for first, rest in ordered_splits(names)
            for sign in "+-"
        )

    @cache
    def led_by_plus(names: Inputs) -> Members:
        return _any_of([terms(names), sums(names)])

    unsigned = _any_of(map(led_by_plus, combinations(inputs, len(inputs) - family.distractors)))
    signed = Either([unsigned, Pairs(ZERO, "-", unsigned)])
    return Either([Pairs(signed, sign, _numbers(1, 9)) for sign in "+-"]) if family.intercept else signed


def _any_of(options: Iterator[Members] | Sequence[Members]) -> Members:
    return Either([option for option in options if option.size])


@cache
def _numbers(low: int, high: int) -> Members:
    return Either([Leaf(Number(Fraction(value))) for value in range(low, high + 1)])
