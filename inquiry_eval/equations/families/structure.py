"""An equation's form up to renaming, and a signature of its function. The split rests on both."""

from itertools import permutations

import numpy as np

from inquiry_eval.equations.numeric.floats import values_at
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    distinct_nodes,
    is_cases,
    plain,
    variables,
)

# People train on one release and test on the next, so these may never change.
_PROBES, _ELSEWHERE = (0.3719, 0.8263, 2.1847), 1.2931


def structure(expression: Expression) -> str:
    """The form, with x for an input and c for a number: `B - A*C` and `A - B*C` are both `x-x*x`."""
    return _forms(expression)[0].removeprefix("+")


def _forms(expression: Expression) -> tuple[str, str]:
    """The form of the expression and of its negation, each starting with a sign."""
    match expression:
        case Sum(terms):
            pairs = [_forms(term)[::sign] for sign, term in terms]
            return "".join(sorted(pair[0] for pair in pairs)), "".join(sorted(pair[1] for pair in pairs))
        case Product(factors):
            return _product_forms(factors)
        case Variable():
            body = "x"
        case Number():
            body = "c"
        case Power(base, exponent):
            power = plain(exponent) if isinstance(exponent, Number) else f"({structure(exponent)})"
            body = f"{'x' if isinstance(base, Variable) else f'({structure(base)})'}**{power}"
        case Call(function, arguments):
            body = f"{function}({','.join(sorted(map(structure, arguments)))})" if arguments else function
    return "+" + body, "-" + body


def _product_forms(factors: tuple[tuple[int, Expression], ...]) -> tuple[str, str]:
    sign, parts = 1, []
    for exponent, factor in factors:
        form, negated = _forms(factor)
        # A factor such as (x-x) is its own negation after renaming, and so is the product.
        sign *= (form < negated) - (form > negated)
        body = min(form, negated).removeprefix("+")
        grouped = isinstance(factor, Product) or (isinstance(factor, Sum) and len(factor.terms) > 1)
        parts.append(("*" if exponent > 0 else "/") + (f"({body})" if grouped else body))
    body = "".join(sorted(parts))[1:]
    return ("-" if sign < 0 else "+") + body, ("-" if sign > 0 else "+") + body


@np.errstate(all="ignore")
def signature(expression: Expression) -> str:
    """A short text that depends on the function alone, however it is arranged and its inputs are named.

    It sums up the outputs when three fixed values are dealt to the inputs in every way. Renaming only
    reorders those outputs, and rearranging does not change them.
    """
    names = sorted(variables(expression))
    places = max(len(names), len(_PROBES) + 1)
    deals = np.array(list(permutations(range(places), len(_PROBES))))
    points = np.full((len(deals), places), _ELSEWHERE)
    np.put_along_axis(points, deals, _PROBES, axis=1)
    outputs = values_at(expression, dict(zip(names, points.T, strict=False)))
    # These are positive, so that nothing cancels, and lopsided and curved, so that unlike functions differ.
    weights = (np.abs(outputs) + outputs / 3) ** 1.5
    total = weights[np.isfinite(weights)].sum()
    # A few points see too little of a formula in pieces.
    is_seen = total and not any(map(is_cases, distinct_nodes(expression)))
    return f"{total:.7e}" if is_seen else structure(expression)
