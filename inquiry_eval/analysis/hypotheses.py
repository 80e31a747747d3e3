"""How each hypothesis relates to the earlier ones, decided on the algebra."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal

from inquiry_eval.equations.algebra import Terms, lowest_terms
from inquiry_eval.equations.answers import readable
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.equivalence import equivalent
from inquiry_eval.equations.evaluation import is_rational, whole_exponent
from inquiry_eval.equations.tree import Call, Expression, Power, Product, Sum, Variable, add, multiply
from inquiry_eval.errors import Unreadable
from inquiry_eval.steps import Hypothesis, Step

HypothesisLabel = Literal["repeated_hypothesis", "numerical_modification", "term_modification", "new"]
_BY_PRECEDENCE: tuple[HypothesisLabel, ...] = (
    "repeated_hypothesis",
    "numerical_modification",
    "term_modification",
    "new",
)
_COMPARED = 30  # earlier hypotheses searched for a modification; repeats are sought among all


def label_hypotheses(steps: Sequence[Step], equation: Equation) -> Iterator[tuple[int, HypothesisLabel]]:
    """The position and label of each readable, untagged hypothesis."""
    earlier: list[_Form] = []
    atoms: dict[Expression, Variable] = {}
    for position, step in enumerate(steps):
        if isinstance(step, Hypothesis) and not step.tag:
            expression = readable(step.equation, equation.inputs, equation.output)
            if expression is not None:
                form = _Form(expression, equation.inputs, atoms)
                if any(form.equals(old) for old in earlier):
                    yield position, "repeated_hypothesis"
                    continue
                yield (
                    position,
                    min([*map(form.change_from, earlier[-_COMPARED:]), "new"], key=_BY_PRECEDENCE.index),
                )
                earlier.append(form)


def same_claim(left: Expression, right: Expression) -> bool:
    try:
        return left == right or equivalent(left, right)
    except Unreadable:
        return False


Monomial = frozenset[tuple[str, int]]
Sparse = dict[Monomial, Fraction]
_CONSTANT: Monomial = frozenset()


class _Form:
    """A hypothesis in lowest terms. Each function call in it counts as one more input."""

    def __init__(
        self, expression: Expression, inputs: tuple[str, ...], atoms: dict[Expression, Variable]
    ) -> None:
        self._written = expression
        self._rational = _with_atoms(expression, atoms)
        self._is_plain = self._rational is expression
        self._names = (*inputs, *(atom.name for atom in atoms.values()))
        self._parts = _reduced(self._rational, self._names)
        self._terms = self._parts[0] if self._parts and self._parts[1] == {_CONSTANT: 1} else None

    def equals(self, other: "_Form") -> bool:
        if self._terms is not None and other._terms is not None and self._is_plain and other._is_plain:
            return self._terms == other._terms
        return same_claim(self._written, other._written)

    def change_from(self, old: "_Form") -> HypothesisLabel:
        if not self._parts or not old._parts:
            return "new"
        (top, bottom), (old_top, old_bottom) = self._parts, old._parts
        if _numbers_differ(top, old_top) is not None and _numbers_differ(bottom, old_bottom) is not None:
            return (
                "numerical_modification"
                if _numbers_differ(top, old_top) or _numbers_differ(bottom, old_bottom)
                else "new"
            )
        if (bottom == old_bottom and _one_term_apart(top, old_top)) or (
            top == old_top and _one_term_apart(bottom, old_bottom)
        ):
            return "term_modification"
        sizes = sorted((len(top), len(old_top)))
        if (
            self._terms is not None
            and old._terms is not None
            and (sizes[0] == sizes[1] or not sizes[0] or sizes[1] % sizes[0])
        ):
            return "new"  # neither can be the other times a bracket, so the slower test is not needed
        return self._change_through_brackets(old)

    def _change_through_brackets(self, old: "_Form") -> HypothesisLabel:
        ratio = _reduced(multiply([(1, self._rational), (-1, old._rational)]), self._names)
        if ratio and any(_is_bracket(part) and _is_unit(other) for part, other in (ratio, ratio[::-1])):
            return "term_modification"
        if self._terms is not None and old._terms is not None:
            return "new"
        difference = _reduced(add([(1, self._rational), (-1, old._rational)]), self._names)
        if difference and set(difference[0]) == set(difference[1]) == {_CONSTANT}:
            return "numerical_modification"
        if (
            ratio
            and len(ratio[0]) == len(ratio[1]) == 1
            and _is_factor(*ratio[0].items(), (_CONSTANT, Fraction(1)))
        ):
            return "term_modification"
        return (
            "term_modification" if difference and len(difference[0]) == 1 and len(self) != len(old) else "new"
        )

    def __len__(self) -> int:
        return len(self._parts[0]) if self._parts else 0


def _with_atoms(expression: Expression, atoms: dict[Expression, Variable]) -> Expression:
    if is_rational(expression):
        return expression
    match expression:
        case Sum(parts) | Product(parts):
            return type(expression)(tuple((weight, _with_atoms(part, atoms)) for weight, part in parts))
        case Power(base, exponent) if whole_exponent(expression) is not None:
            return Power(_with_atoms(base, atoms), exponent)
    assert isinstance(expression, Call | Power)
    return atoms.setdefault(expression, Variable(f"#{len(atoms)}"))


def _reduced(expression: Expression, names: tuple[str, ...]) -> tuple[Sparse, Sparse] | None:
    """Numerator and denominator. A denominator of one term moves up, as negative powers."""
    parts = lowest_terms(expression, names)
    if parts is None:
        return None
    shift, scale = min(parts[1].items())
    if len(parts[1]) > 1:
        shift = (0,) * len(shift)

    def sparse(terms: Terms) -> Sparse:
        return {
            frozenset(
                (name, power - by)
                for name, power, by in zip(names, powers, shift, strict=False)
                if power != by
            ): c / scale
            for powers, c in terms.items()
        }

    return sparse(parts[0]), sparse(parts[1])


def _numbers_differ(new: Sparse, old: Sparse) -> bool | None:
    """None unless they have the same terms of inputs. A change of sign alone is no change of a number."""
    if new.keys() - {_CONSTANT} != old.keys() - {_CONSTANT} or any(new[m] == -old[m] for m in new if m):
        return None
    return new != old


def _one_term_apart(new: Sparse, old: Sparse) -> bool:
    """One term added or removed, or a factor put on one term or on all."""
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
    powers = [power for _, power in _over(new[0], old[0])]
    return new[1] == old[1] and bool(powers) and (min(powers) > 0 or max(powers) < 0)


def _over(top: Monomial, bottom: Monomial) -> Monomial:
    powers = dict(top)
    for name, power in bottom:
        powers[name] = powers.get(name, 0) - power
    return frozenset(item for item in powers.items() if item[1])


def _is_bracket(terms: Sparse) -> bool:
    return len(terms) > 1 and all(power > 0 for monomial in terms for _, power in monomial)


def _is_unit(terms: Sparse) -> bool:
    return terms.keys() == {_CONSTANT}
