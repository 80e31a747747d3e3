"""Reads the equation that a user wrote, in a file or for `Equation.parse`.

An answer is read against known variables, so a stray word is refused by itself. Here any word may be a new
variable, so whatever could be a unit, an operator or a product of letters is refused, with the cause.
"""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from inquiry_eval import limits
from inquiry_eval.equations.answers.reading import unwrap
from inquiry_eval.equations.equivalence.points import Choices
from inquiry_eval.equations.syntax.functions import BUILT_IN, LIBRARY_FUNCTIONS
from inquiry_eval.equations.syntax.lists import HAS_CONDITION, as_one_formula
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import FRACTION, LETTER_NAMES, normalise, unknown_commands
from inquiry_eval.equations.syntax.parser import parse_expression, parse_normalised
from inquiry_eval.equations.syntax.size import check_length
from inquiry_eval.equations.syntax.tokens import QUOTED
from inquiry_eval.equations.syntax.tree import Expression, Number, Variable, map_children, plain, variables
from inquiry_eval.errors import Unreadable, excerpt

NAME = re.compile(rf"[A-Za-z][A-Za-z0-9_]{{0,{limits.NAME_CHARACTERS - 1}}}")

_FUNCTIONS = BUILT_IN.keys() - {"pi"} | LIBRARY_FUNCTIONS.keys()
_FUNCTION_OF_NAMES = re.compile(rf"({NAME.pattern})\s*\(([\w\s,;]+)\)")
_SYMBOL = "[Α-Ωα-ωħ]"
_LETTERS_AND_DIGITS = re.compile(r"(?<![\\_A-Za-zΑ-Ωα-ω])(?<!_\{)[A-Za-zΑ-Ωα-ωħ][A-Za-z0-9Α-Ωα-ωħ]*")
_TYPESET = re.compile(r"[\\$⁰¹²³⁴-⁻]|\^\{")
_TIMES_SIGN = re.compile(r"[*×·⋅∙∗]|\\cdot|\\times")
_NOT_BARE_LETTERS = re.compile(
    r"\\(?:text|math|mbox|operatorname|begin|end|label|tag|hspace)\w*\*?\s*\{[^{}]*\}|\\rm \w+|\\[A-Za-z]+"
    r"|_\s*\{[^{}]*\}|_\w+"
)
# An upright word set off at the end, as in `m a \, \mathrm{N}`, or the d of `\mathrm{d}x`.
_UPRIGHT_UNIT_OR_D = re.compile(
    r"(?<=[\w})]) ?(?:(?:\\[,;: ]|~|\\q?quad) ?\\(?:text|mathrm)\{|\\text\{ )"
    r"(?!e\})[^{}=]{1,40}\}(?:\^\S{1,5})?[\s$.]*(?:\\[\])])?$"
    r"|\\mathrm\{d\} ?[A-Za-z]"
)
_SIZED_BRACKET = re.compile(r"\\(?:left|[Bb]igg?l?)(?=[(\[])")
# An operand, perhaps with a power, and then a bracket with no operator before it.
_BRACKET_AFTER_OPERAND = re.compile(
    r"(?:(?<!\w)(?P<word>\w+)(?P<power> ?\^ ?(?:-?\d+|\{[^{}]*\}|\([^()]*\)))?|[)\]}])(?P<gap>\s*)"
    r"(?=(?P<bracket>[(\[](?P<inside>(?:[^()\[\]]|\([^()]*\))*)[)\]])(?!\s*(?:\^|\*\*|/|\{)))"
)
# The `y` of `y = …`, at the start or after a condition such as `if x > 0:`.
_LEFT_SIDE = re.compile(r"(?:^|[:,]|\bthen\b)\s*(\w+(?:\([\w\s,;]+\))?)\s*:?=(?!=)")
_UNIT = r"(?:[cmk]?m|m?s|k?[gJNW]|K|V|k?Pa|Hz|mol|eV)\b"
# A decimal with a unit that ends its factor, as in `273.15 K`, or any number with a unit such as `m/s`.
_QUANTITY = re.compile(
    rf"(?<![\w.^])(?:\d*\.\d+ +(?={_UNIT} *(?:$|[-+)]|\*(?!\*)))|[\d.]+ +(?={_UNIT}/{_UNIT}))(\S+)"
)
_LAST_WORD = re.compile(r"(?<!\w)(?P<word>\w+)\)* +(?P<last>[A-Za-z]+)$")


class UserFormula(NamedTuple):
    """A formula, and what its other side says."""

    expression: Expression
    output: str | None
    arguments: tuple[str, ...] = ()
    """The x and z of `f(x, z) = ...`."""


def read_user_formula(
    text: str, inputs: tuple[str, ...] | None, output: str | None, choices: Choices | None = None
) -> UserFormula:
    """Reads `v = d/t`, `d/t` or `v(d, t) = d/t`. Raises `Unreadable` with the cause.

    Args:
        text: The equation.
        inputs: Its inputs, if the user listed them. If not, each whole word is one.
        output: Its output, if the user named it.
        choices: The values of the inputs that take only listed ones, so that a name needs no quotes.
    """
    check_length(text)
    if HAS_CONDITION.search(normalise(text)):
        return _read_cases(text, inputs, output, choices or {})
    if unknown := unknown_commands(text):
        raise Unreadable(f"{excerpt(unknown[0])} is not a letter, operator or function of a formula")
    if re.search(r"\s(?:\+-|-\+)\s", text):
        raise Unreadable("+- may mean plus or minus; give each sign its own equation")
    if upright := _UPRIGHT_UNIT_OR_D.search(text):
        raise Unreadable(f"{excerpt(upright[0].strip())} may be a unit or part of a derivative")
    *others, formula = _sides(text, output)
    arguments: tuple[str, ...] = ()
    if others:
        named, arguments = _output_side(others[0]) or ("", ())
        if output and output != named:
            raise Unreadable(f"its output is {named}, not {output}")
        output = named

    _refuse_units(_sides(_SIZED_BRACKET.sub("", text), output)[-1])
    if inputs is None:
        _refuse_quantities(formula)
        _refuse_typeset_products(text, output)
        formula = _sides(_with_symbols_apart(text, output), output)[-1]
    expression = parse_normalised(formula, None if inputs is None else Names(inputs))
    # The N of `F (N) = m*a` is a unit.
    if arguments and variables(expression).isdisjoint(arguments):
        raise Unreadable(f"{arguments[0]} stands in the bracket after {output}, but not in the formula")
    return UserFormula(expression, output, arguments)


def with_constants(expression: Expression, constants: Mapping[str, object]) -> Expression:
    """The formula with each constant's value in place of its name. Raises `Unreadable`."""
    values = {}
    for name, written in constants.items():
        if name not in variables(expression):
            raise Unreadable(f"the constant {name} is not in it")
        try:
            values[name] = parse_expression(str(written), Names(()))
        except Unreadable:
            raise Unreadable(
                f"the constant {name} is {excerpt(str(written))!r}, and needs a number"
            ) from None
    # Reading it again flattens it, and holds it to the limits on size.
    names = Names(variables(expression) - values.keys())
    return parse_expression(plain(_replaced(expression, values)), names) if values else expression


def _replaced(expression: Expression, values: Mapping[str, Expression]) -> Expression:
    if isinstance(expression, Variable):
        return values.get(expression.name, expression)
    return map_children(expression, lambda child: _replaced(child, values))


def _read_cases(
    text: str, inputs: tuple[str, ...] | None, output: str | None, choices: Choices
) -> UserFormula:
    """Reads a formula with conditions, in any form that an answer may take."""
    plainly = unwrap(normalise(text))
    if unknown := [one for one in unknown_commands(text) if one != "\\in"]:
        raise Unreadable(f"{excerpt(unknown[0])} is not a letter, operator or function of a formula")
    left = _LEFT_SIDE.search(plainly)
    named, arguments = (left and _output_side(left[1])) or (output, ())
    if output and output != named:
        raise Unreadable(f"its output is {named}, not {output}")
    formula = as_one_formula(plainly, lambda side: (_output_side(side) or ("",))[0] == named)
    for piece in re.split(r"\b(?:if|else|and|or|not|in)\b|[,<>=≤≥≠&]|Piecewise|Cases|where", formula):
        _refuse_units(piece.strip())
    if inputs is None:
        _refuse_quantities(formula)
        _refuse_typeset_products(re.sub(r"\b(?:if|for|and|or|not)\b|" + QUOTED, " ", text), named)
        if re.search(rf"[A-Za-z]{_SYMBOL}|{_SYMBOL}(?:[A-Za-z]|{_SYMBOL})", text):
            raise Unreadable("letters stand side by side; write * between the variables, or list the inputs")
    expression = parse_normalised(formula, None if inputs is None else Names(inputs))
    words = {
        str(one): Number(one) for listed in choices.values() if isinstance(listed, tuple) for one in listed
    }
    bare = {word: choice for word, choice in words.items() if word not in (*(inputs or ()), *choices)}
    return UserFormula(_replaced(expression, bare), named, arguments)


def _sides(text: str, output: str | None) -> list[str]:
    """The output's side, if there is one, and then the formula's, both normalised."""
    sides = [side.strip() for side in re.split(r":=|==?", unwrap(normalise(text)))]
    if len(sides) > 2:
        raise Unreadable("it has more than one =")
    if len(sides) == 2:
        if not _output_side(sides[0]) or (output == sides[1] != sides[0]):
            sides.reverse()
        if not _output_side(sides[0]):
            raise Unreadable("one side must be the output alone")
    return sides


def _output_side(side: str) -> tuple[str, tuple[str, ...]] | None:
    """The output and its arguments, if the side is `f` or `f(x, z)`."""
    if NAME.fullmatch(side):
        return side, ()
    call = _FUNCTION_OF_NAMES.fullmatch(side)
    if not call or call[1].lower() in _FUNCTIONS:
        return None
    return call[1], tuple(argument.strip() for argument in re.split("[,;]", call[2]))


def _with_symbols_apart(text: str, output: str | None) -> str:
    """Parts `πr` and `sinθ`, and keeps `Δv` as one name. Refuses `μN`, which may be one name or two."""

    def parted(match: re.Match[str]) -> str:
        if normalise(match[0]) == (output or "").partition("_")[0]:
            return match[0]
        pieces = re.findall(rf"[Δδ]?(?:{_SYMBOL}\d*|[A-Za-z0-9]+)", match[0])
        unknown = [piece for piece in pieces if piece != "π" and piece not in BUILT_IN]
        if len(pieces) > 1 and (len(unknown) > 1 or any(re.match("[A-Za-z]{2}", one) for one in unknown)):
            raise Unreadable(
                f"{excerpt(match[0])!r} may be one variable or a product; "
                "write * between the variables, or _ before a subscript, or list the inputs"
            )
        return " ".join(pieces)

    # Folds 𝜋 to π, but only letters, since ² would become 2.
    letters = (
        unicodedata.normalize("NFKC", c) if unicodedata.category(c) in ("Ll", "Lu") else c for c in text
    )
    return _LETTERS_AND_DIGITS.sub(parted, "".join(letters).replace("∆", "Δ"))


def _refuse_typeset_products(text: str, output: str | None) -> None:
    """Refuses the `mv` of `\\frac{1}{2}mv^2`, since typeset mathematics writes a product that way."""
    if not _TYPESET.search(text) or _TIMES_SIGN.search(text):
        return
    known = _FUNCTIONS | LETTER_NAMES | {(output or "").partition("_")[0].lower()}
    for word in re.findall("[A-Za-z]+", _NOT_BARE_LETTERS.sub(" ", re.sub("<[^<>]*>", " ", text))):
        if len(word) in (2, 3) and word.lower() not in known:
            raise Unreadable(
                f"{word!r} may be one variable or a product; write {'*'.join(word)}, or list the inputs"
            )


def _refuse_units(text: str) -> None:
    """Refuses the `(N)` of `m*a (N)` and the `(t)` of `x(t)`. In `k (x - 1)` the sum shows a product."""
    writes_times = "*" in text.replace("**", "")
    for match in _BRACKET_AFTER_OPERAND.finditer(text):
        word, inside = match["word"] or "", match["inside"].strip()
        if word.lower() in _FUNCTIONS or word.startswith("log_"):
            continue
        # A minus with no spaces may also be an exponent, as in (m s-1).
        is_sum = re.search(r"\+|\s-\s" if writes_times or " " in inside else r"\+|[\w)}]-", inside)
        if match["gap"]:
            is_doubtful = not is_sum and FRACTION not in inside
        else:
            is_doubtful = (word[:1].isalpha() or (writes_times and word != "")) and bool(
                re.fullmatch(r"[\w.]+", inside)
            )
        if is_doubtful:
            raise _not_a_factor(match["bracket"])
    last = _LAST_WORD.search(text)
    if writes_times and last and last["word"].lower() not in _FUNCTIONS:
        raise _not_a_factor(last["last"])


def _refuse_quantities(formula: str) -> None:
    """Refuses the `K` of `x + 273.15 K`, which would become an input."""
    if quantity := _QUANTITY.search(formula):
        raise _not_a_factor(quantity[1])


def _not_a_factor(text: str) -> Unreadable:
    return Unreadable(
        f"{excerpt(text)!r} may be a unit, a note or the argument of a function that is not known; "
        "remove it, or write * before it if it is a factor"
    )
