"""The one parser: text to an expression tree, whole or not at all. No text is ever run."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from inquiry_eval import limits
from inquiry_eval.equations.numeric.evaluation import is_function, is_rational
from inquiry_eval.equations.syntax.functions import INVERSES, ONE, PI, E, apply, negation, power, quotient
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import FRACTION, OVER, normalise
from inquiry_eval.equations.syntax.numbers import Choice
from inquiry_eval.equations.syntax.size import check_length, check_weight
from inquiry_eval.equations.syntax.tokens import BRACKETS, Token, number_value, tokenize
from inquiry_eval.equations.syntax.tree import (
    ANY_CASE,
    COMPARISONS,
    FIRST_CASE,
    Call,
    Case,
    Expression,
    Number,
    Power,
    Product,
    Variable,
    add,
    branches,
    cases,
    children,
    distinct_nodes,
    is_cases,
    is_condition,
    multiply,
    signed_terms,
)
from inquiry_eval.errors import Unreadable

_SHORT_FACTOR = 10  # tokens
_END = Token("sign", "")
_PI = Token("function", "pi")
_LOGIC = frozenset({*COMPARISONS, "if", "and", "or", "not", "in", "?", FIRST_CASE, ANY_CASE, "where"})
_CONSTANTS = {_PI: PI, Token("function", "e"): E}


def parse_expression(text: str, names: Names | None) -> Expression:
    """Reads an expression over `names`, or over any names if there are none. Raises `Unreadable`."""
    check_length(text)
    return parse_normalised(normalise(text), names)


def parse_normalised(text: str, names: Names | None) -> Expression:
    """As `parse_expression`, for text that has been through `normalise`."""
    tokens = tokenize(text, names)
    if not tokens:
        raise Unreadable("there is no formula")
    expression = _Parser(tokens).whole()
    check_weight(expression)
    return expression


def _check_conditions(expression: Expression) -> None:
    """Raises `Unreadable` if a condition stands where a number belongs, or the other way round."""
    places = [(expression, False)]
    for node in distinct_nodes(expression):
        if isinstance(node, Call) and is_cases(node):
            pairs, otherwise = branches(node)
            places += [place for pair in pairs for place in zip(pair, (True, False), strict=True)]
            places += [(otherwise, False)] if otherwise else []
        else:
            joins = isinstance(node, Call) and node.function in ("and", "or", "not")
            places += [(part, joins) for part in children(node)]
    for part, needs_condition in places:
        if needs_condition and not is_condition(part):
            raise Unreadable("a condition must compare two values")
        if is_condition(part) and not needs_condition:
            raise Unreadable("a condition stands where a formula belongs; write x if condition else y")


def _joined(word: str, parts: list[Expression]) -> Expression:
    return parts[0] if len(parts) == 1 else Call(word, tuple(parts))


class _Parser:
    """Recursive descent. From the loosest binding to the tightest it reads:

    group, either (or), both (and), comparison, sum, product, power, operand.
    """

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = [*tokens, _END]
        self._position = 0
        self._next = self._tokens[0]
        self._depth = 0
        self._inside_bars = False
        self._shared: dict[tuple[Token, ...], Expression] = {}
        self._short_factors: dict[tuple[Token, ...], Expression] = {}
        self._lengths = defaultdict[Token, set[int]](set)  # of the short factors that start with a token
        self._functions: set[int] = set()
        self._has_logic = any(token.text in _LOGIC for token in tokens if token.kind != "variable")

    def whole(self) -> Expression:
        expression = self._group()
        if self._next is not _END:
            raise self._unexpected()
        if self._has_logic:
            _check_conditions(expression)
        return expression

    def _advance(self) -> str:
        text = self._next.text
        self._position += 1
        self._next = self._tokens[self._position]
        return text

    def _take(self, *signs: str) -> str | None:
        return self._advance() if self._next.text in signs and self._next.kind == "sign" else None

    def _expect(self, sign: str) -> None:
        if self._take(sign) is None:
            raise self._unexpected()

    def _unexpected(self) -> Unreadable:
        if self._next is _END:
            return Unreadable("it stops early, after an operator or inside a bracket")
        return Unreadable(f"{self._next.text.replace(FRACTION, 'frac')!r} is out of place")

    def _signs(self) -> int:
        sign = 1
        while self._next.text in ("+", "-"):
            sign *= -1 if self._advance() == "-" else 1
        return sign

    def _signed(self, read: Callable[[], Expression]) -> Expression:
        is_negative = self._next.text in ("+", "-") and self._signs() < 0
        return negation(read()) if is_negative else read()

    def _group(self) -> Expression:
        """What may fill a bracket: a sum, or two with TeX's `\\over` between them, or cases."""
        pairs: list[Case] = []
        while True:
            value = self._either() if self._has_logic else self._sum()
            if self._take("if"):
                pairs.append((self._either(), value))
                if not self._take("else"):
                    raise Unreadable("an if has no else") if self._next is _END else self._unexpected()
            elif self._take("?"):
                pairs.append((value, self._sum()))
                self._expect(":")
            else:
                value = quotient(value, self._sum()) if self._take(OVER) else value
                return cases(pairs, value) if pairs else value

    def _either(self) -> Expression:
        parts = [self._both()]
        while self._take("or") or (is_condition(parts[-1]) and self._take("|")):
            parts.append(self._both())
        return _joined("or", parts)

    def _both(self) -> Expression:
        parts = self._comparisons()
        while self._take("and"):
            parts += self._comparisons()
        return _joined("and", parts)

    def _comparisons(self) -> list[Expression]:
        """The comparisons of a chain such as `20 < A <= 40`. With no comparison, the one sum."""
        is_negated = False
        while self._take("not"):
            is_negated = not is_negated
        sides, signs = [self._sum()], []
        while sign := self._take(*COMPARISONS):
            signs.append(sign)
            sides.append(self._sum())
        parts: list[Expression] = [Call(*one) for one in zip(signs, pairwise(sides), strict=True)] or sides
        if not signs and (word := self._take("not", "in")):
            if word == "not":
                self._expect("in")
                is_negated = not is_negated
            parts = [self._one_of(sides[0])]
        return [Call("not", (_joined("and", parts),))] if is_negated else parts

    def _one_of(self, value: Expression) -> Expression:
        is_set, items = self._next.text == "{", self._bracketed()
        if not is_set and len(items) == 2 and not isinstance(getattr(items[0], "value", None), Choice):
            raise Unreadable("`in` may mean two values or all between them; use <= and >=")
        return _joined("or", [Call("==", (value, item)) for item in items])

    def _listed_cases(self, kind: str) -> Expression:
        """Reads the brackets of SymPy's `Piecewise((x, x > 0), (0, True))`."""
        pairs: list[Case] = []
        otherwise = None
        self._expect("(")
        while otherwise is None and self._take("("):
            value = self._group()
            self._expect(",")
            if self._take("True", "else"):
                otherwise = value
            else:
                pairs.append((self._either(), value))
            self._expect(")")
            self._take(",")
        self._expect(")")
        if not pairs:
            raise Unreadable(f"{kind} needs a condition")
        return cases(pairs, otherwise, kind)

    def _sum(self) -> Expression:
        terms = [(self._signs(), self._product())]
        while self._next.text in ("+", "-"):
            terms.append((self._signs(), self._product()))
        return add(terms)

    def _product(self) -> Expression:
        factors = [(1, self._power())]
        while True:
            if operator := self._take("*", "/"):
                factors.append((1 if operator == "*" else -1, self._signed(self._power)))
            elif self._starts_operand() and not is_condition(factors[-1][1]):
                divides_numbers = all(isinstance(factor, Number) for _, factor in factors[-2:])
                if factors[-1][0] < 0 and not divides_numbers:
                    raise Unreadable("a product without * after a / is ambiguous; add brackets")
                factors.append((1, self._factor_after(factors[-1][1])))
            else:
                return multiply(factors)

    def _factor_after(self, previous: Expression) -> Expression:
        """The next factor of a product without *. Refuses `2\\frac{1}{2}`, which may be 1 or 2.5."""
        follows_digits = self._tokens[self._position - 1].text.isdigit()
        is_stacked = self._next.text in (FRACTION, "{")
        factor = self._power()
        match signed_terms(previous)[0][1], factor:
            case Number(), Product(((1, Number(top)), (-1, Number(bottom)))):
                if follows_digits and is_stacked and top < bottom:
                    raise Unreadable("a mixed number is ambiguous")
        return factor

    def _starts_operand(self) -> bool:
        """Whether a factor follows with no * before it. A number never does: A2 is not A*2."""
        kind, text = self._next
        return (
            kind in ("variable", "function")
            or text in (*BRACKETS, FRACTION)
            or (text == "|" and not self._inside_bars)
        )

    def _power(self) -> Expression:
        if repeat := self._repeat():
            return repeat
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            raise Unreadable(f"it is nested more than {limits.EXPRESSION_DEPTH} deep")
        start = self._position
        result = self._operand()
        if self._take("^"):
            exponent = self._signed(self._power)
            result = power(result, exponent)
        self._depth -= 1
        if isinstance(result, (Call, Power)) or self._tokens[start].kind == "function":
            result = self._share(result, start)
        if (length := self._position - start) <= _SHORT_FACTOR and not self._inside_bars:
            self._short_factors[tuple(self._tokens[start : self._position + 1])] = result
            self._lengths[self._tokens[start]].add(length)
        return result

    def _repeat(self) -> Expression | None:
        """Skips a short factor that was read before, and returns it. This makes long formulas quick."""
        if self._inside_bars:
            return None
        for length in self._lengths[self._next]:
            end = self._position + length
            if factor := self._short_factors.get(tuple(self._tokens[self._position : end + 1])):
                self._position, self._next = end, self._tokens[end]
                return factor
        return None

    def _share(self, node: Expression, start: int) -> Expression:
        """Makes the repeats of a call or power one object, which is then evaluated once."""
        shared = self._shared.setdefault(tuple(self._tokens[start : self._position]), node)
        is_call = self._tokens[start].kind == "function"
        if is_condition(node) or is_cases(node):
            return shared
        if shared is node and (not is_rational(node) if is_call else is_function(node)):
            self._functions.add(id(node))
            if len(self._functions) > limits.EXPRESSION_FUNCTIONS:
                raise Unreadable(f"it has more than {limits.EXPRESSION_FUNCTIONS} different function calls")
        return shared

    def _operand(self) -> Expression:
        kind, text = self._next
        if kind != "sign":
            self._advance()
            if kind == "function":
                return _CONSTANTS.get(Token(kind, text)) or self._function(text)
            if kind == "choice":
                return Number(Choice(text))
            return Number(number_value(text)) if kind == "number" else Variable(text)
        if self._take(FRACTION):
            return quotient(self._braced(), self._braced())
        if not self._inside_bars and self._take("|"):
            self._inside_bars = True
            inner = self._sum()
            self._expect("|")
            self._inside_bars = False
            return Call("abs", (inner,))
        return self._one(self._bracketed())

    def _braced(self) -> Expression:
        if self._next.kind in ("number", "variable") or self._next in _CONSTANTS:
            return self._operand()
        return self._one(self._bracketed())

    def _bracketed(self) -> list[Expression]:
        opening = self._take(*BRACKETS)
        if opening is None:
            raise self._unexpected()
        inside_bars, self._inside_bars = self._inside_bars, False
        items = [self._group()]
        while self._take(","):
            items.append(self._group())
        self._expect(BRACKETS[opening])
        self._inside_bars = inside_bars
        return items

    @staticmethod
    def _one(items: list[Expression]) -> Expression:
        if len(items) != 1:
            raise Unreadable("a comma is out of place")
        return items[0]

    def _function(self, name: str) -> Expression:
        if name in (FIRST_CASE, ANY_CASE):
            return self._listed_cases(name)
        if name == "sqrt" and self._next.text == "[":
            root = self._one(self._bracketed())
            if self._next.text != "{":
                return Call("sqrt", (root,))
            return Power(self._braced(), quotient(ONE, root))
        base = [self._braced()] if self._take("_") else []
        exponent = self._signed(self._braced) if self._take("^") else None
        if exponent == negation(ONE) and name in INVERSES:
            name, exponent = INVERSES[name], None
        call = apply(name, [*self._arguments(name), *base])
        return call if exponent is None else Power(call, exponent)

    def _arguments(self, name: str) -> list[Expression]:
        if self._next.text in BRACKETS:
            return self._bracketed()
        # By custom, sin 2πft takes the whole product, up to the next function or operator.
        factors = [self._power()]
        while name not in ("sqrt", "cbrt") and (self._next.kind == "variable" or self._next == _PI):
            factors.append(self._power())
        if self._starts_operand() and self._next.kind != "function":
            raise Unreadable(f"the argument of {name} needs brackets")
        return [multiply((1, factor) for factor in factors)]
