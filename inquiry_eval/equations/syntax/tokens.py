"""Splits a normalised expression into numbers, variables, functions and signs."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from inquiry_eval import limits
from inquiry_eval.equations.syntax.functions import BUILT_IN, LIBRARY_FUNCTIONS
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import FRACTION, OVER, UPRIGHT_E
from inquiry_eval.equations.syntax.numbers import CHOICE_NAME
from inquiry_eval.errors import Unreadable, excerpt


class Token(NamedTuple):
    kind: Literal["number", "variable", "function", "sign", "choice"]
    text: str


BRACKETS = {"(": ")", "[": "]", "{": "}"}

_LIBRARY = r"(?:[Mm]ath|np|numpy|jnp|torch|sympy|sym|sp|mpmath|operator|(?:scipy\.)?special)\."
_TOKEN = re.compile(
    rf"\s*(?:(?P<sign>\*\*|[-+*/^()\[\]{{}},|{FRACTION}{OVER}])"
    r"|(?P<number>[0-9]+\.[0-9]*|\.?[0-9]+)"
    rf"|(?P<library>{_LIBRARY})?(?P<word>[A-Za-z][A-Za-z0-9_]*|{UPRIGHT_E}))"
)
_SIGNS = {sign: Token("sign", sign) for sign in "-+*/^()[]{},|" + FRACTION + OVER} | {
    "**": Token("sign", "^")
}
QUOTED = f"(?:\"{CHOICE_NAME.pattern}\"|'{CHOICE_NAME.pattern}')"
# The signs and words of conditions count only in a text that has one of these, so `in` can be i times n.
_CONDITIONAL = re.compile(r"\bif\b|\b(?:[Pp]iecewise|Cases|where)\(|\?[^?:]+:")
_LOGIC = (
    {sign: sign for sign in ("<=", ">=", "==", "!=", "<", ">", "?", ":")}
    | {"≤": "<=", "≥": ">=", "≠": "!=", "=": "==", "is not": "!=", "is": "==", "∈": "in"}
    | {"&&": "and", "&": "and", "∧": "and", "||": "or", "∨": "or", "!": "not", "¬": "not", "~": "not"}
    | {word: word for word in ("if", "else", "and", "or", "not", "in", "True")}
    | {"true": "True"}
)
_LOGIC_TOKEN = re.compile(
    rf"\s*(?:(?P<quoted>{QUOTED})|(?P<logic>[<>=!]=|&&|(?<=\s)\|\|(?=\s)|[<>=≤≥≠?:∈&∧∨!¬~]"
    r"|(?:is not|is|if|else|and|or|not|in|[Tt]rue)\b)|(?:\w+\.)?(?P<call>[Pp]iecewise|Cases|where)(?=\())"
)
_BARE_CHOICE = re.compile(r"\s*(?P<bare>[A-Za-z]\w*)\b(?![(.])")
_BREAK_BY_A_KEYWORD = re.compile(
    r"\n(?=(?:if|else|and|or)\b)|(?:(?<=\bif)|(?<=\belse)|(?<=\band)|(?<=\bor))\n"
)
_PIECE = re.compile(r"\*\*|[\w.]+|\S")
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_EXPONENT = re.compile(r"([eE])([-+]?)([0-9]+)")
_RAISED = re.compile(r"\s*(?:\^|\*\*)\s*(?P<to_number>[0-9]|[({]\s*-?[0-9.]+\s*[)}])?")
_CALLED = re.compile(r"\s*[({]")
_OPERAND_FOLLOWS = re.compile(rf"\s*(?:\^ ?(?:\d+|\{{\d+\}}) ?)?[A-Za-z(\[{{|{FRACTION}]|\s+\d")
_LINE_BREAK_BETWEEN_OPERANDS = re.compile(r"[\w)\]}][ \t]*[\r\n]\s*[\w(\[]")


def tokenize(text: str, names: Names | None) -> list[Token]:
    """The tokens of the text. With no `names`, as in a user's own equation, each whole word is a variable."""
    text = text.strip()
    if has_logic := bool(_CONDITIONAL.search(text)):
        text = _BREAK_BY_A_KEYWORD.sub(" ", re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text))
    if _LINE_BREAK_BETWEEN_OPERANDS.search(text):
        raise Unreadable("it holds more than one line")
    text = _join_deltas(text, names)
    if names and not has_logic and (plain := _plain_tokens(text, names)):
        return plain
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        if has_logic and (match := _logic_at(text, position, tokens, names)):
            tokens.append(_logic_token(match))
            position = match.end()
            continue
        match = _TOKEN.match(text, position)
        if not match:
            raise Unreadable(f"{excerpt(text[position:], 20)!r} is not part of a formula")
        position = match.end()
        if match["sign"]:
            tokens.append(_SIGNS[match["sign"]])
        elif match["number"]:
            exponent = _exponent(text, position, names)
            tokens.append(Token("number", match["number"] + exponent))
            position += len(exponent)
        elif names and match["word"] in names.all and not match["library"]:
            tokens.append(Token("variable", match["word"]))
        else:
            tokens += _word(match, names)
    return tokens


def _logic_at(text: str, position: int, before: list[Token], names: Names | None) -> re.Match[str] | None:
    """The sign or word of a condition that stands here, or the name of a choice."""
    if match := _LOGIC_TOKEN.match(text, position):
        return None if names and match["logic"] in names.all else match
    # In `surface == ice` and `surface in {ice, wood}`, a word that is no formula needs no quotes.
    lead = next(
        (one for one in reversed(before[-40:]) if one.kind != "choice" and one.text not in "([{,"), None
    )
    match = _BARE_CHOICE.match(text, position)
    if not (names and match and lead and lead.kind == "sign" and lead.text in ("==", "!=", "in")):
        return None
    try:
        names.split(match["bare"])
    except Unreadable:
        return match
    return None


def _logic_token(match: re.Match[str]) -> Token:
    text = match[match.lastgroup or 0]
    if match.lastgroup == "logic":
        return Token("sign", _LOGIC[text])
    if match.lastgroup == "call":
        return Token("function", text if text == "where" else text.capitalize())
    return Token("choice", text.strip("\"'"))


def _plain_tokens(text: str, names: Names) -> list[Token] | None:
    """A quick way to the tokens of a long formula. None if some word has to be read in its context."""
    pieces = _PIECE.findall(text)
    known = dict(_SIGNS)
    for piece in set(pieces) - known.keys():
        if piece in names.all:
            known[piece] = Token("variable", piece)
        elif piece in BUILT_IN and names.variable(piece) is None:
            known[piece] = Token("function", BUILT_IN[piece])
        elif _PLAIN_NUMBER.fullmatch(piece):
            known[piece] = Token("number", piece)
        else:
            return None
    return [known[piece] for piece in pieces]


@lru_cache(maxsize=1024)
def number_value(text: str) -> Fraction:
    exponent = _EXPONENT.search(text)
    if exponent and (len(exponent[3]) > 4 or int(exponent[3]) > limits.OUTPUT_DIGITS):
        raise Unreadable(f"the number {excerpt(text)} has more than {limits.OUTPUT_DIGITS} digits")
    if len(text) > limits.EXPRESSION_DIGITS:
        raise Unreadable(f"the number {excerpt(text)} has more than {limits.EXPRESSION_DIGITS:,} digits")
    return Fraction(text)


def _join_deltas(text: str, names: Names | None) -> str:
    """Joins `Δ v` or `\\Delta v` into one name, unless the task has a variable called delta."""
    if names is None:
        return re.sub(r"\bDelta +(?=[A-Za-z])", "Delta", text)
    if names.variable("delta") is None:
        return re.sub(r"([Dd]elta) +(?=[A-Za-z])", r"\1", text)
    return text


def _exponent(text: str, position: int, names: Names | None) -> str:
    """The e-notation after a number, or "". With an input E, `2E+1` has none: it is twice E plus one."""
    match = _EXPONENT.match(text, position)
    if not match or (
        match[2] and names and match[1] in names.all and not re.match(r"1[eE]", text[position - 1 :])
    ):
        return ""
    return match[0]


def _word(match: re.Match[str], names: Names | None) -> list[Token]:
    word, text = match["word"], match.string
    is_variable = names is not None and names.variable(word) is not None
    if _is_eulers_number(match, names):
        return [Token("function", "e")]
    if word == UPRIGHT_E:
        return [Token("variable", "e")]
    logarithm = re.fullmatch("log_([A-Za-z0-9]+)", word)
    if logarithm and not is_variable and _OPERAND_FOLLOWS.match(text, match.end()):
        base = [Token("function", "e")] if logarithm[1] == "e" else tokenize(logarithm[1], names)
        return [Token("function", "log"), Token("sign", "_"), *base]
    if names is None:
        return [_own_word(word, text[match.end() : match.end() + 2])]
    if word.lower() in LIBRARY_FUNCTIONS and not is_variable and _CALLED.match(text, match.end()):
        return [Token("function", word.lower())]
    if word == "x" and not is_variable and text[match.start("word") - 1 : match.end() + 1] == " x ":
        return [Token("sign", "*")]
    return [Token("variable" if variable else "function", name) for variable, name in names.split(word)]


def _is_eulers_number(match: re.Match[str], names: Names | None) -> bool:
    """Whether this e is the constant. It must be raised, upright or `math.e`: a bare e may be a name."""
    word, known = match["word"], names.all if names else ()
    if word not in ("e", "E", UPRIGHT_E):
        return False
    if match["library"]:
        return True
    if word == UPRIGHT_E:
        return "e" not in known
    raised = _RAISED.match(match.string, match.end())
    if not raised or word in known:
        return False
    if names is None:
        return word == "e" and not (raised["to_number"] or "").isdigit()
    if word == "E":
        return "e" not in known and not raised["to_number"]
    # With an input E, e^2 is its square only in an answer that is all in lower case.
    return not ("E" in known and raised["to_number"] and match.string.islower())


def _own_word(word: str, rest: str) -> Token:
    """A word of a user's formula whose inputs are not listed. `rest` is the text just after it."""
    is_called = bool(re.match(r"[(\[]|\{\d", rest))
    if word.lower() in LIBRARY_FUNCTIONS and is_called:
        return Token("function", word.lower())
    if word in BUILT_IN or (word.lower() in BUILT_IN and (is_called or word == "PI")):
        return Token("function", BUILT_IN[word.lower()])
    if is_called:
        raise Unreadable(
            f"{excerpt(word)!r} is not a known function; for a product, write {excerpt(word)}*(…)"
        )
    if word in ("or", "and", "if", "where", "in", "for", "with") or len(word) > limits.NAME_CHARACTERS:
        raise Unreadable(f"{excerpt(word)!r} cannot be a variable")
    return Token("variable", word)


def closing_bracket(text: str, start: int) -> int | None:
    """Where the bracket that opens at `start` closes, or None. The text need not be a formula."""
    opening, depth = text[start], 0
    for match in re.compile(re.escape(opening) + "|" + re.escape(BRACKETS[opening])).finditer(text, start):
        depth += 1 if match[0] == opening else -1
        if depth == 0:
            return match.start()
    return None
