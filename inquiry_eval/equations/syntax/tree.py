"""The expression tree, and its plain syntax."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from inquiry_eval.equations.syntax.numbers import Choice, show_exactly


@dataclass(frozen=True, slots=True)
class Number:
    value: Fraction


@dataclass(frozen=True, slots=True)
class Variable:
    name: str


@dataclass(frozen=True, slots=True)
class Sum:
    """Terms with their signs, +1 or -1. A negation is a sum of one term."""

    terms: tuple[tuple[int, "Expression"], ...]


@dataclass(frozen=True, slots=True)
class Product:
    """Factors with their exponents: +1 multiplies and -1 divides. The first always multiplies."""

    factors: tuple[tuple[int, "Expression"], ...]


@dataclass(frozen=True, slots=True)
class Power:
    base: "Expression"
    exponent: "Expression"


@dataclass(frozen=True, slots=True)
class Call:
    """A function of its arguments. The constant pi is a function of none.

    A condition is a call of one of `CONDITIONS`, and a formula in pieces is a call that `cases` makes.
    """

    function: str
    arguments: tuple["Expression", ...]


Expression = Number | Variable | Sum | Product | Power | Call

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CONDITIONS = (*COMPARISONS, "and", "or", "not")
FIRST_CASE = "Piecewise"  # cases of which the first that holds counts
ANY_CASE = "Cases"  # cases in no order, which must agree wherever several hold

Case = tuple[Expression, Expression]  # a condition, and the value where it holds


def cases(pairs: Iterable[Case], otherwise: Expression | None, kind: str = FIRST_CASE) -> Call:
    """A formula in pieces. With no `otherwise`, it is undefined where no condition holds."""
    return Call(kind, (*(part for pair in pairs for part in pair), *([otherwise] if otherwise else [])))


def branches(node: Call) -> tuple[list[Case], Expression | None]:
    """The arguments from which `cases` made this node."""
    parts = node.arguments
    return list(zip(parts[::2], parts[1::2], strict=False)), parts[-1] if len(parts) % 2 else None


def is_cases(node: Expression) -> bool:
    return isinstance(node, Call) and node.function in (FIRST_CASE, ANY_CASE)


def is_condition(node: Expression) -> bool:
    return isinstance(node, Call) and node.function in CONDITIONS


def add(terms: Iterable[tuple[int, Expression]]) -> Expression:
    """The sum of signed terms, with nested sums flattened."""
    flat: list[tuple[int, Expression]] = []
    for sign, term in terms:
        flat += [(sign * inner, part) for inner, part in signed_terms(term)]
    return flat[0][1] if len(flat) == 1 and flat[0][0] == 1 else Sum(tuple(flat))


def multiply(factors: Iterable[tuple[int, Expression]]) -> Expression:
    """The product of factors, each with its exponent of +1 or -1, with nested products flattened."""
    flat: list[tuple[int, Expression]] = []
    for exponent, factor in factors:
        # A/(B/C) stays as written: unlike A*C/B, it is undefined at C = 0.
        if isinstance(factor, Product) and (exponent == 1 or all(inner == 1 for inner, _ in factor.factors)):
            flat += [(exponent * inner, part) for inner, part in factor.factors]
        else:
            flat.append((exponent, factor))
    return flat[0][1] if len(flat) == 1 else Product(tuple(flat))


def signed_terms(expression: Expression) -> tuple[tuple[int, Expression], ...]:
    return expression.terms if isinstance(expression, Sum) else ((1, expression),)


def children(expression: Expression) -> tuple[Expression, ...]:
    if isinstance(expression, (Variable, Number)):
        return ()
    if isinstance(expression, Power):
        return (expression.base, expression.exponent)
    if isinstance(expression, Call):
        return expression.arguments
    parts = expression.terms if isinstance(expression, Sum) else expression.factors
    return tuple([part for _, part in parts])


def walk(expression: Expression) -> Iterator[Expression]:
    pending = [expression]
    while pending:
        node = pending.pop()
        yield node
        pending += children(node)


def distinct_nodes(expression: Expression) -> list[Expression]:
    """The nodes, outer ones first. A part that the parser shared between its repeats comes only once."""
    nodes, seen = [expression], set[int]()
    for node in nodes:
        for child in children(node):
            if id(child) not in seen:
                seen.add(id(child))
                nodes.append(child)
    return nodes


def variables(expression: Expression) -> set[str]:
    return {node.name for node in distinct_nodes(expression) if isinstance(node, Variable)}


def map_children(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    match expression:
        case Sum(terms):
            return Sum(tuple((sign, change(term)) for sign, term in terms))
        case Product(factors):
            return Product(tuple((exponent, change(factor)) for exponent, factor in factors))
        case Power(base, exponent):
            return Power(change(base), change(exponent))
        case Call(function, arguments):
            return Call(function, tuple(map(change, arguments)))
    return expression


def rename(expression: Expression, names: Mapping[str, str]) -> Expression:
    if isinstance(expression, Variable):
        return Variable(names.get(expression.name, expression.name))
    return map_children(expression, lambda child: rename(child, names))


def plain(expression: Expression) -> str:
    """The expression as text that reads back to the same tree."""
    match expression:
        case Number(value):
            return f'"{value}"' if isinstance(value, Choice) else show_exactly(value)
        case Variable(name):
            return name
        case Sum(terms):
            text = "".join(f" {'+' if sign > 0 else '-'} {_bracketed(term)}" for sign, term in terms)
            return text[3:] if terms[0][0] > 0 else "-" + text[3:]
        case Product(factors):
            parts = (("*" if up > 0 else "/") + _bracketed(factor, Sum, Product) for up, factor in factors)
            return "".join(parts)[1:]
        case Power(base, exponent):
            return "**".join(_bracketed(part, Sum, Product, Power) for part in (base, exponent))
        case Call() if is_cases(expression):
            return _plain_cases(expression)
        case Call(function, arguments) if function in CONDITIONS:
            parts = (
                f"({plain(one)})" if _binds_looser(one, function) else _bracketed(one) for one in arguments
            )
            return f"not {next(parts)}" if function == "not" else f" {function} ".join(parts)
        case Call(function, arguments):
            return f"{function}({', '.join(map(plain, arguments))})" if arguments else function


def _plain_cases(node: Call) -> str:
    pairs, otherwise = branches(node)
    if otherwise and _is_if_else(node):
        chain = [f"{_bracketed(value)} if {plain(condition)} else" for condition, value in pairs]
        return " ".join([*chain, _bracketed(otherwise)])
    listed = [f"({plain(value)}, {plain(condition)})" for condition, value in pairs]
    return f"{node.function}({', '.join([*listed, *([f'({plain(otherwise)}, True)'] if otherwise else [])])})"


def _is_if_else(node: Expression) -> bool:
    return isinstance(node, Call) and node.function == FIRST_CASE and len(node.arguments) % 2 == 1


def _binds_looser(part: Expression, function: str) -> bool:
    """Whether a part of a condition needs brackets to be read back as it is."""
    looser = {"and": ("and", "or"), "or": ("or",)}.get(function, ("and", "or", "not"))
    return isinstance(part, Call) and part.function in looser


def _bracketed(expression: Expression, *loose: type) -> str:
    is_loose = isinstance(expression, loose) or _is_if_else(expression)
    return f"({plain(expression)})" if is_loose else plain(expression)
