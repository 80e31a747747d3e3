"""Compares a hypothesis with the observations, and with the hypotheses before it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np

from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.equivalence.algebra import Terms, lowest_terms
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.equations.numeric.evaluation import is_rational, measure, whole_exponent
from inquiry_eval.equations.numeric.fitting import fits
from inquiry_eval.equations.numeric.floats import POINTS, Floats, values_at
from inquiry_eval.equations.syntax.numbers import rounded, show, show_observed
from inquiry_eval.equations.syntax.tree import Call, Expression, Power, Product, Sum, Variable, add, multiply
from inquiry_eval.errors import Unreadable, excerpt
from inquiry_eval.steps import Observation, Step

HypothesisLabel = Literal["repeated_hypothesis", "numerical_modification", "term_modification", "new"]
_COMPARED = 30  # earlier hypotheses searched for a modification; repeats are sought among all


def first_misfit(
    hypothesis: str | Expression,
    steps: Iterable[Step],
    inputs: Sequence[str],
    output: str,
    noise: float = 0.0,
    digits: int | None = None,
) -> Observation | None:
    """The first observation among the steps that refutes the hypothesis, within noise and rounding.

    It is None if the hypothesis fits them all, or is text that cannot be read as an equation.
    """
    formula = readable(hypothesis, inputs, output) if isinstance(hypothesis, str) else hypothesis
    if formula is None:
        return None
    observations = (step for step in steps if isinstance(step, Observation))
    return next(
        (one for one in observations if not fits(formula, one.values, one.result, noise, digits)), None
    )


def refutation(formula: Expression, seen: Observation, output: str, digits: int | None) -> str:
    """Words that set a formula's value beside an observation: "gives 13 where it had observed ..."."""
    predicted = excerpt(show(rounded(measure(formula, seen.values), digits)))
    observed = excerpt(show_observed(seen.values, output, seen.result), 300)
    return f"gives {predicted} where it had observed `{observed}`"


def same_formula(left: Expression, right: Expression) -> bool:
    """Whether the two are algebraically equal. Those too large to compare count as different."""
    try:
        return left == right or equivalent(left, right)
    except Unreadable:
        return False


class HypothesisHistory:
    """The distinct hypotheses so far, against which the next is labelled, on its algebra and not its text."""

    def __init__(self, inputs: tuple[str, ...], output: str) -> None:
        self._inputs, self._output = inputs, output
        self._earlier: list[_Form] = []
        self._stated: set[Expression] = set()
        self._atoms: dict[Expression, Variable] = {}

    def label_next(self, hypothesis: str) -> HypothesisLabel | None:
        """None if the hypothesis cannot be read."""
        formula = readable(hypothesis, self._inputs, self._output)
        if formula is None:
            return None
        if formula in self._stated:
            return "repeated_hypothesis"
        self._stated.add(formula)
        form = _Form(formula, self._inputs, self._atoms)
        if any(map(form.equals, self._earlier)):
            return "repeated_hypothesis"
        changes = set(map(form.change_from, self._earlier[-_COMPARED:]))
        self._earlier.append(form)
        if "numerical_modification" in changes:
            return "numerical_modification"
        return "term_modification" if "term_modification" in changes else "new"


Monomial = frozenset[tuple[str, int]]  # each input with its power
Polynomial = dict[Monomial, Fraction]  # each monomial with its coefficient
Quotient = tuple[Polynomial, Polynomial]
_CONSTANT: Monomial = frozenset()


class _Form:
    """A hypothesis in lowest terms. Each function call in it is an *atom*, which counts as one more input."""

    def __init__(
        self, expression: Expression, inputs: tuple[str, ...], atoms: dict[Expression, Variable]
    ) -> None:
        self._written, self._inputs = expression, inputs
        self._rational = _with_atoms(expression, atoms)
        self._names = (*inputs, *(atom.name for atom in atoms.values()))
        self._fraction = _reduced(self._rational, self._names)
        self._terms = _as_terms(self._fraction)

    def equals(self, other: "_Form") -> bool:
        if all(form._terms is not None and form._rational is form._written for form in (self, other)):
            return self._terms == other._terms
        # Most hypotheses differ at most points, which is far quicker to see than to prove.
        comparable = np.isfinite(self._values) & np.isfinite(other._values)
        differing = comparable & ~np.isclose(self._values, other._values, rtol=1e-6, atol=1e-9)
        return differing.mean() <= 0.5 and same_formula(self._written, other._written)

    @cached_property
    def _values(self) -> Floats:
        draws = np.random.default_rng(0).uniform(0.5, 3, (len(self._inputs), POINTS))
        return values_at(self._written, dict(zip(self._inputs, draws, strict=True)))

    def change_from(self, old: "_Form") -> HypothesisLabel:
        """How this modifies an unequal hypothesis. Sums of terms are quicker to compare than quotients."""
        if self._terms is not None and old._terms is not None:
            if _numbers_differ(self._terms, old._terms):
                return "numerical_modification"
            fewer, more = sorted((len(self._terms), len(old._terms)))
            # One can be the other times a bracket only if this holds, and the full test is slow.
            is_multiple = 0 < fewer < more and more % fewer == 0
            by_term = _one_term_apart(self._terms, old._terms) or (
                is_multiple and self._differs_by_factor(old)
            )
            return "term_modification" if by_term else "new"
        if not self._fraction or not old._fraction:
            return "new"

        (top, bottom), (old_top, old_bottom) = _scaled_like(self._fraction, old._fraction), old._fraction
        changes = _numbers_differ(top, old_top), _numbers_differ(bottom, old_bottom)
        gap = _reduced(add([(1, self._rational), (-1, old._rational)]), self._names)
        if (None not in changes and any(changes)) or (gap and _is_number(gap[0]) and _is_number(gap[1])):
            return "numerical_modification"
        by_term = (
            (bottom == old_bottom and _one_term_apart(top, old_top))
            or (top == old_top and _one_term_apart(bottom, old_bottom))
            or (gap and len(gap[0]) == 1 and len(top) != len(old_top))
            or self._differs_by_factor(old)
        )
        return "term_modification" if by_term else "new"

    def _differs_by_factor(self, old: "_Form") -> bool:
        """Whether one is the other times a bracket of several terms."""
        ratio = _reduced(multiply([(1, self._rational), (-1, old._rational)]), self._names)
        return bool(ratio) and any(
            len(one) > 1 and _is_number(other) for one, other in permutations(ratio or ())
        )


def _with_atoms(expression: Expression, atoms: dict[Expression, Variable]) -> Expression:
    """The expression with a variable in place of each function call. New calls are added to `atoms`."""
    if is_rational(expression):
        return expression
    match expression:
        case Sum(parts) | Product(parts):
            return type(expression)(tuple((weight, _with_atoms(part, atoms)) for weight, part in parts))
        case Power(base, exponent) if whole_exponent(expression) is not None:
            return Power(_with_atoms(base, atoms), exponent)
    assert isinstance(expression, Call | Power)
    return atoms.setdefault(expression, Variable(f"#{len(atoms)}"))


def _reduced(expression: Expression, names: tuple[str, ...]) -> Quotient | None:
    def polynomial(terms: Terms) -> Polynomial:
        named = (frozenset(pair for pair in zip(names, powers, strict=False) if pair[1]) for powers in terms)
        return dict(zip(named, terms.values(), strict=True))

    parts = lowest_terms(expression, names)
    return parts and (polynomial(parts[0]), polynomial(parts[1]))


def _as_terms(fraction: Quotient | None) -> Polynomial | None:
    """The quotient as a sum of terms with negative powers, or None if its denominator has several terms."""
    if not fraction or len(fraction[1]) > 1:
        return None
    ((bottom, scale),) = fraction[1].items()
    return {_over(monomial, bottom): c / scale for monomial, c in fraction[0].items()}


def _scaled_like(new: Quotient, old: Quotient) -> Quotient:
    """The same quotient, with a term that the denominators share given the same coefficient."""
    shared = min(new[1].keys() & old[1].keys(), key=sorted, default=None)
    scale = Fraction(1) if shared is None else old[1][shared] / new[1][shared]
    top, bottom = ({monomial: c * scale for monomial, c in part.items()} for part in new)
    return top, bottom


def _numbers_differ(new: Polynomial, old: Polynomial) -> bool | None:
    """Whether their numbers differ, or None if they differ in a term of inputs or in such a term's sign."""
    if new.keys() - {_CONSTANT} != old.keys() - {_CONSTANT} or any(new[m] == -old[m] for m in new if m):
        return None
    return new != old


def _one_term_apart(new: Polynomial, old: Polynomial) -> bool:
    """Whether one term was added or removed, or a factor was put on one term or on all."""
    added, removed = (dict(left.items() - right.items()) for left, right in ((new, old), (old, new)))
    if len(added) + len(removed) == 1:
        return _CONSTANT not in added | removed
    if len(added) == len(removed) == 1 and _is_factor(*added.items(), *removed.items()):
        return True
    if len(new) != len(old) or not new:
        return False
    first = next(iter(old.items()))
    factors = (_over(term[0], first[0]) for term in new.items() if _is_factor(term, first))
    return any({_over(monomial, factor): c for monomial, c in new.items()} == old for factor in factors)


def _is_factor(new: tuple[Monomial, Fraction], old: tuple[Monomial, Fraction]) -> bool:
    """Whether inputs were only multiplied in, or only divided in. A swap of one for another is neither."""
    return new[1] == old[1] and {power for _, power in _over(new[0], old[0])} in ({1}, {-1})


def _over(top: Monomial, bottom: Monomial) -> Monomial:
    powers = dict(top)
    for name, power in bottom:
        powers[name] = powers.get(name, 0) - power
    return frozenset(item for item in powers.items() if item[1])


def _is_number(terms: Polynomial) -> bool:
    return terms.keys() == {_CONSTANT}
