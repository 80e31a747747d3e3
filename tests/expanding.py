"""An equation multiplied out by SymPy."""

import sympy

from inquiry_eval.equations.syntax.tree import Number, Power, Product, Sum, Variable


def to_sympy(tree):
    match tree:
        case Variable(name):
            return sympy.Symbol(name)
        case Number(value):
            return sympy.Rational(value)
        case Sum(terms):
            return sympy.Add(*(sign * to_sympy(term) for sign, term in terms))
        case Product(factors):
            return sympy.Mul(*(to_sympy(factor) ** exponent for exponent, factor in factors))
        case Power(base, exponent):
            return to_sympy(base) ** to_sympy(exponent)
    return getattr(sympy, tree.function)(*map(to_sympy, tree.arguments))


def expansions(equation):
    """As SymPy orders it, term by term, and over one denominator."""
    formula = to_sympy(equation.expression)
    top, bottom = map(sympy.expand, sympy.fraction(sympy.together(formula)))
    return [str(formula), str(sympy.expand(formula)), f"({top})/({bottom})"]
