"""An equation's form up to renaming, which groups equations for clustered statistics."""

from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Power, Product, Sum, Variable, plain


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
