"""The functions that a formula may call. Most are rewritten, as `log10(x)` is to `log(x)/log(10)`."""

from collections.abc import Callable
from fractions import Fraction

from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Power, add, cases, multiply
from inquiry_eval.errors import Unreadable

RECIPROCALS = {"csc": "sin", "sec": "cos", "cot": "tan", "csch": "sinh", "sech": "cosh", "coth": "tanh"}
INVERSES = {name: "a" + name for pair in RECIPROCALS.items() for name in pair}
# The least and the greatest argument of each function that is not real everywhere.
DOMAINS: dict[str, tuple[int, int | None]] = {
    "sqrt": (0, None),
    "log": (0, None),
    "acosh": (1, None),
    "asin": (-1, 1),
    "acos": (-1, 1),
    "atanh": (-1, 1),
}

ONE, TWO, THREE, TEN = (Number(Fraction(n)) for n in (1, 2, 3, 10))
PI, E = Call("pi", ()), Call("exp", (ONE,))
_HALF_TURN = Number(Fraction(180))


def call(function: str, *arguments: Expression) -> Expression:
    return Call(function, arguments)


def total(first: Expression, second: Expression, *others: Expression) -> Expression:
    return add((1, term) for term in (first, second, *others))


def product(first: Expression, second: Expression, *others: Expression) -> Expression:
    return multiply((1, factor) for factor in (first, second, *others))


def difference(left: Expression, right: Expression) -> Expression:
    return add([(1, left), (-1, right)])


def quotient(top: Expression, bottom: Expression) -> Expression:
    return multiply([(1, top), (-1, bottom)])


def negation(value: Expression) -> Expression:
    return add([(-1, value)])


def power(base: Expression, exponent: Expression) -> Expression:
    return call("exp", exponent) if base == E else Power(base, exponent)


def _logarithm(value: Expression, base: Expression | None = None) -> Expression:
    if base is None or base == E:
        return call("log", value)
    return quotient(call("log", value), call("log", base))


def _length(x: Expression, y: Expression) -> Expression:
    return call("sqrt", total(power(x, TWO), power(y, TWO)))


def _of_one(function: str) -> Callable[[Expression], Expression]:
    return lambda value: call(function, value)


def _of_reciprocal(function: str) -> Callable[[Expression], Expression]:
    return lambda value: call(function, quotient(ONE, value))


# The functions of mathematics. They are read even with no space or bracket, as in `2sinx`.
_MATHEMATICAL: dict[str, Callable[..., Expression]] = {
    **{name: _of_one(name) for name in ("sqrt", "cbrt", "exp", "abs", *INVERSES)},
    **{INVERSES[name]: _of_one(INVERSES[name]) for name in RECIPROCALS.values()},
    **{INVERSES[name]: _of_reciprocal(INVERSES[other]) for name, other in RECIPROCALS.items()},
    "max": lambda x, y, *others: call("max", x, y, *others),
    "min": lambda x, y, *others: call("min", x, y, *others),
    "pow": power,
    "log": _logarithm,
    "log2": lambda x: _logarithm(x, TWO),
    "log10": lambda x: _logarithm(x, TEN),
}
# Each spelling of those, and of pi, with its proper name.
BUILT_IN = (
    {name: name for name in (*_MATHEMATICAL, "pi")}
    | {"ln": "log", "cosec": "csc", "cosech": "csch"}
    | {"arc" + name: inverse for name, inverse in INVERSES.items()}
    | {"ar" + name: inverse for name, inverse in INVERSES.items() if name.endswith("h")}
)

# Names from NumPy, SymPy and symbolic regression. Many are plain words or likely variables, so they are
# functions only as a whole word before a bracket.
_SPELLINGS: dict[str, Callable[..., Expression]] = {
    "add plus": total,
    "sub subtract minus": difference,
    "mul mult multiply times": product,
    "div divide truediv true_divide rational fraction": quotient,
    "neg negative": negation,
    "inv reciprocal": lambda x: quotient(ONE, x),
    "power float_power": power,
    "square sqr pow2": lambda x: power(x, TWO),
    "cube pow3": lambda x: power(x, THREE),
    "root": lambda x, degree: power(x, quotient(ONE, degree)),
    "rsqrt": lambda x: quotient(ONE, call("sqrt", x)),
    "hypot": _length,
    "atan2 arctan2": lambda y, x: product(TWO, call("atan", quotient(y, total(_length(x, y), x)))),
    "absolute fabs": _of_one("abs"),
    "maximum fmax": _MATHEMATICAL["max"],
    "minimum fmin": _MATHEMATICAL["min"],
    "clip clamp": lambda x, low, high: call("min", call("max", x, low), high),
    "relu": lambda x: call("max", x, Number(Fraction(0))),
    "exp2": lambda x: power(TWO, x),
    "exp10": lambda x: power(TEN, x),
    "expm1": lambda x: difference(call("exp", x), ONE),
    "log1p": lambda x: call("log", total(ONE, x)),
    "logaddexp": lambda x, y: call("log", total(call("exp", x), call("exp", y))),
    "sigmoid expit logistic": lambda x: quotient(ONE, total(ONE, call("exp", negation(x)))),
    "radians deg2rad": lambda x: quotient(product(x, PI), _HALF_TURN),
    "degrees rad2deg": lambda x: quotient(product(x, _HALF_TURN), PI),
    "sqrt_abs": lambda x: call("sqrt", call("abs", x)),
    "log_abs": lambda x: call("log", call("abs", x)),
    "where": lambda condition, value, otherwise: cases([(condition, value)], otherwise),
    "float identity": lambda x: x,
}
LIBRARY_FUNCTIONS = {name: build for names, build in _SPELLINGS.items() for name in names.split()}

_BUILDERS = _MATHEMATICAL | LIBRARY_FUNCTIONS


def apply(name: str, arguments: list[Expression]) -> Expression:
    """The tree for a call to a built-in or library function. Raises `Unreadable`."""
    try:
        return _BUILDERS[name](*arguments)
    except TypeError:
        counted = "one argument" if len(arguments) == 1 else f"{len(arguments)} arguments"
        raise Unreadable(f"{name} does not take {counted}") from None
