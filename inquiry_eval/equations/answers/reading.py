"""Reads an answer as a model writes it: wrapped, on either side, with a word before or after."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import islice

from inquiry_eval import limits
from inquiry_eval.equations.answers.remarks import (
    is_harmless,
    remark_starts,
    with_condition_last,
    without_lead_in,
)
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.equations.syntax.lists import HAS_CONDITION, as_one_formula
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import normalise, without_special_tokens
from inquiry_eval.equations.syntax.parser import parse_normalised
from inquiry_eval.equations.syntax.size import check_length
from inquiry_eval.equations.syntax.tokens import BRACKETS, closing_bracket
from inquiry_eval.equations.syntax.tree import Expression, distinct_nodes, is_cases, variables
from inquiry_eval.errors import Unreadable

_WRAPPERS = ("```", "***", "**", "__", "*", "_", "`", '"', "'")
_FLOURISH = "✅✔✓☑🎉👉∎"  # decoration; a cross is not, since it takes the answer back
_FENCE = re.compile(r"```[a-z]*[ \t]*\r?\n")
_BOLD_OUTPUT = re.compile(r"^\s*\*\*(\w+)\*\*(?=\s*=)")
_SYMPY_EQUATION = re.compile(r"^(?:\w+\.)?Eq\(\s*(\w+)\s*,(.*)\)$", re.DOTALL)
_HEDGE = re.compile(r"\b(?:or|either|alternative(?:ly)?|otherwise|else|instead|could also)\b|±", re.I)
_MEANS_CASES = re.compile(r"\b(?:if|when|else|otherwise|piecewise)\b|[<>≤≥][^<>≤≥]+[;\n][^<>≤≥]+[<>≤≥]", re.I)
_MORE_CASES = re.compile(r"[<>≤≥]|==|\b(?:else|otherwise)\b(?! (?:it is )?undefined)", re.I)
# Two stars are emphasis, and no power, if they lack a base or an exponent.
_BOLD = re.compile(r"(?<![\w)\]}])(?<![\w)\]}] )\*\*|\*\*(?=[ \t]*(?:[:;,\n]|$|(?:if|when|for|otherwise)\b))")
_MOST_SIDES = 4
_MOST_CONDITIONS_IN_A_REMARK = 6
_MOST_FORMULAS_TRIED = 6


def read_answer(text: str, inputs: Sequence[str], output: str) -> Expression:
    """The output as an expression of the inputs. Raises `Unreadable` with the reason."""
    check_length(text)
    result = _read_once(text, tuple(inputs), output)
    if isinstance(result, str):
        raise Unreadable(result)
    return result


def readable(text: str, inputs: Sequence[str], output: str) -> Expression | None:
    """As `read_answer`, but None for an answer that cannot be read."""
    try:
        return read_answer(text, inputs, output)
    except Unreadable:
        return None


@lru_cache(maxsize=1024)
def _read_once(text: str, inputs: tuple[str, ...], output: str) -> Expression | str:
    """The expression, or the reason why there is none, since a cache does not keep an exception."""
    try:
        return _read(text, Names((*inputs, output)), output)
    except Unreadable as problem:
        return str(problem)


def _read(text: str, names: Names, output: str) -> Expression:
    # A line break in a token's place keeps the text on its two sides from being read as a product.
    text = normalise(_FENCE.sub("```", without_special_tokens(text, "\n")))
    text = unwrap(_BOLD_OUTPUT.sub(r"\1", text))
    # Many conditions are seldom a remark on one formula, and to try each as the start of one takes long.
    if len(_MEANS_CASES.findall(text)) > _MOST_CONDITIONS_IN_A_REMARK:
        with suppress(Unreadable):
            return _read_list(unwrap(without_lead_in(text, names)), names, output)
    try:
        return _read_one_formula(unwrap(without_lead_in(with_condition_last(text), names)), names, output)
    except Unreadable as as_one:
        if not HAS_CONDITION.search(text):
            raise
        try:
            return _read_list(unwrap(without_lead_in(text, names)), names, output)
        except Unreadable:
            # A stray < or > must not earn a correction that suggests cases.
            if _MEANS_CASES.search(text):
                raise
            raise as_one from None


def _read_list(text: str, names: Names, output: str) -> Expression:
    """Reads a list of cases, and any harmless remark after the last of them."""

    def formula(end: int) -> Expression:
        listed = _BOLD.sub("", unwrap(text[:end]).replace("`", ""))
        expression = parse_normalised(
            as_one_formula(listed, lambda side: _names_output(side, names, output)), names
        )
        if output in variables(expression):
            raise Unreadable(f"the formula may not use the output {output}")
        if not any(map(is_cases, distinct_nodes(expression))):
            raise Unreadable("it has only one case; say what holds otherwise")
        return expression

    try:
        return formula(len(text))
    except Unreadable:
        starts = (at for at in remark_starts(text, names) if not _MORE_CASES.search(text, at))
        for start in islice(starts, 3 * _MOST_FORMULAS_TRIED):
            with suppress(Unreadable):
                if is_harmless(text[start:], names, partial(formula, start), {}):
                    return formula(start)
        raise


def _read_one_formula(text: str, names: Names, output: str) -> Expression:
    try:
        return _read_equation(text, names, output)
    except Unreadable:
        if expression := _read_before_remark(text, names, output):
            return expression
        if _HEDGE.search(text):
            raise Unreadable("it offers more than one equation") from None
        raise


def _read_before_remark(text: str, names: Names, output: str) -> Expression | None:
    """The formula before the first place from which the rest of the text is a harmless remark."""
    tried: set[int] = set()
    judged: dict[str, bool] = {}

    def formula(end: int) -> Expression:
        tried.add(end)
        return read_up_to(end)

    @cache
    def read_up_to(end: int) -> Expression:
        return _read_equation(unwrap(text[:end]), names, output)

    for start in remark_starts(text, names):
        if len(tried) >= _MOST_FORMULAS_TRIED:
            break
        if is_harmless(text[start:], names, partial(formula, start), judged):
            with suppress(Unreadable):
                return formula(start)
        if start in tried:
            judged.clear()  # these judgements may hold for this formula alone
    return None


def _read_equation(text: str, names: Names, output: str) -> Expression:
    """Reads a formula with no words round it, with or without `output =` on either side."""
    text = _SYMPY_EQUATION.sub(r"\1 = \2", _BOLD_OUTPUT.sub(r"\1", text))
    sides = [unwrap(side) for side in re.split(r":=|==?", text)]
    formulas = [side for side in sides if not _names_output(side, names, output)]
    if len(sides) > 1 and len(formulas) == len(sides):
        raise Unreadable(f"one side must be {output} alone")
    if not formulas or len(formulas) > _MOST_SIDES:
        raise Unreadable("it needs one formula")
    expressions = [parse_normalised(formula, names) for formula in formulas]
    if any(output in variables(expression) for expression in expressions):
        raise Unreadable(f"the formula may not use the output {output}")
    if not all(equivalent(expressions[0], other) for other in expressions[1:]):
        raise Unreadable("it offers more than one equation")
    return expressions[0]


def unwrap(text: str) -> str:
    """The text without Markdown emphasis, quotes, closing punctuation, or brackets round an equation."""
    for _ in range(limits.EXPRESSION_DEPTH):
        text = text.strip().strip(_FLOURISH).strip()
        wrapper = next((w for w in _WRAPPERS if text.startswith(w) and text.endswith(w)), None)
        if wrapper and len(text) > 2 * len(wrapper):
            text = text[len(wrapper) : -len(wrapper)]
        elif text.endswith((".", ";", ",", "?")) and not text.endswith(".."):
            text = text[:-1]
        elif "=" in text and text[0] in BRACKETS and closing_bracket(text, 0) == len(text) - 1:
            text = text[1:-1]
        else:
            break
    return text


def _names_output(side: str, names: Names, output: str) -> bool:
    """Whether a side is the output, as `D`, `D(A, B)` or `f(A, B)`."""
    head, bracket, arguments = side.partition("(")
    head = head.replace(" ", "")
    if not bracket:
        return names.variable(head) == output
    if names.variable(head) != output and (head != "f" or "f" in names.all):
        return False
    listed = [names.variable(argument.strip()) for argument in arguments.removesuffix(")").split(",")]
    return arguments.endswith(")") and listed == list(names.all[:-1])
