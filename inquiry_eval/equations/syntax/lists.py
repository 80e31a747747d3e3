"""Rewrites a list of cases, such as `A*B when A > 40; otherwise A + B`, in the parser's own syntax.

The list is cut into parts, each a value, a condition or the word for "otherwise". Its cases become
`Cases((value, condition), …)`. They have no order, unless "otherwise" stands between them.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from inquiry_eval import limits
from inquiry_eval.equations.syntax.tokens import QUOTED
from inquiry_eval.equations.syntax.tree import ANY_CASE
from inquiry_eval.errors import Unreadable, excerpt

HAS_CONDITION = re.compile(
    r"[<>≤≥≠∈]|!=|\b(?:if|when(?:ever)?|for|Piecewise)\b[^\n]{0,200}?(?:=|\b(?:is|in)\b)"
    r"|=[ \"']{0,3}\w[\w -]{0,63}[\"']?:",
    re.I,
)
"""Finds a sign that a text may hold conditions."""

_KEYWORD = re.compile(
    rf"{QUOTED}|(?<![\w.])(?:(?P<else>(?:otherwise|else(?:where)?|in all other cases)\b)|(?P<elif>elif\b)"
    r"|(?P<if>(?:if|when(?:ever)?|for|where(?!\())\b)|(?P<word>(?:and|or|not)\b)|(?P<then>then\b|return\b))"
    r"|(?P<arrow>[-=]>|[→⇒⟹])",
    re.I,
)
_IN_PLACE_OF = {"else": " else ", "elif": " else if ", "if": " if ", "then": ":", "arrow": ":"}
_QUOTE_OR_BRACKET = re.compile(rf"{QUOTED}|[()\[\]{{}}]")
_BRACKETED = re.compile(r"[(\[{]\0*[)\]}]")
_COMPARISON = re.compile(r"[<>=≤≥≠∈]|\b(?:is|in)\b")
_IF_OR_ELSE = re.compile(r"\b(if|else)\b")
_BULLET = re.compile(r"(?:[-*+]|\d+[.)]) +")
_HEADING = re.compile(r"(?:regime|region|case) \d+ ?:?", re.I)


class _Part(NamedTuple):
    kind: Literal["value", "condition", "else"]
    text: str = ""


def as_one_formula(text: str, is_output: Callable[[str], bool]) -> str:
    """The cases as one formula. Raises `Unreadable` unless there are at least two.

    Args:
        text: The list, normalised.
        is_output: Whether the left side of a `=` is the output, which each case may repeat.
    """

    def keyword(match: re.Match[str]) -> str:
        return _IN_PLACE_OF.get(match.lastgroup or "", match[0].lower())

    def assignment(match: re.Match[str]) -> str:
        return ":" if is_output(match[1]) else match[0]

    text = re.sub(r"(?<![\w.])(\w+(?:\([\w, ]*\))?) *:?=(?![=>])", assignment, text)
    lines = [(len(line) - len(line.lstrip()), _KEYWORD.sub(keyword, line)) for line in _lines(text)]
    return _block([(indent, line) for indent, line in lines if line.strip(": ")], 0)


def _lines(text: str) -> list[str]:
    """The lines, with what is in brackets kept together, and with spaces in place of bullets."""
    lines = [line for line in _split(text, r"\r?\n") if line.strip(" \t:")]
    bullets = [_BULLET.match(line.lstrip()) for line in lines]
    indents = [len(line) - len(line.lstrip()) for line in lines]
    unmarked = {indent for indent, bullet in zip(indents, bullets, strict=True) if not bullet}
    for place, (line, bullet, indent) in enumerate(zip(lines, bullets, indents, strict=True)):
        rest = line[indent + (bullet.end() if bullet else 0) :]
        if bullet and bullet[0][0] == "-" and rest[:1] != ":" and not _KEYWORD.match(rest):
            if len(lines) == 1:
                continue
            if indent in unmarked:
                raise Unreadable("a dash at the start of a line may be a bullet or a minus")
        lines[place] = _HEADING.sub("", rest.rjust(len(line)))
    return lines


def _block(lines: list[tuple[int, str]], depth: int) -> str:
    """Reads lines with their indents. Those indented under a condition are its value."""
    if depth > limits.EXPRESSION_DEPTH:
        raise Unreadable(f"it is nested more than {limits.EXPRESSION_DEPTH} deep")
    parts: list[_Part] = []
    place = 0
    while place < len(lines):
        indent, line = lines[place]
        parts += (part for statement in _split(line, r";|\.(?= |$)") for part in _parts(statement, depth))
        under = list(takewhile(lambda one: one[0] > indent, lines[place + 1 :]))  # noqa: B023
        if under and line.rstrip().endswith(":") and parts and parts[-1].kind != "value":
            parts.append(_Part("value", _block(under, depth + 1)))
            place += len(under)
        place += 1
    return _formula(parts)


def _parts(statement: str, depth: int) -> Iterator[_Part]:
    parts: list[_Part] = []
    for clause in _split(statement, "[,:]"):
        clause = re.sub(r"^(?:and|but)\b", "", clause.strip()).strip()
        for after_if, piece in _pieces(clause):
            if piece == "else":
                parts.append(_Part("else"))
            elif not after_if and not _is_condition(piece):
                parts.append(_Part("value", _with_inner_lists(piece, depth)))
            elif not after_if and parts and parts[-1].kind == "condition":
                parts[-1] = _Part("condition", f"({parts[-1].text}) and ({piece})")
            else:
                parts.append(_Part("condition", piece))
    return iter(parts)


def _pieces(clause: str) -> Iterator[tuple[bool, str]]:
    """The stretches between `if` and `else`, and whether each follows an `if`. `x if c else y` is one."""
    mask = _masked(clause)
    if aside := re.search(r"(?<=[\w)\]}]) +[(\[]\0*[)\]]$", mask):
        inside = clause[aside.start() :].strip()[1:-1].strip()
        if inside == "else" or (_is_condition(inside) and not re.search(r"\b(?:if|and|or|not|in)\b", mask)):
            clause = f"{clause[: aside.start()]} {'' if _IF_OR_ELSE.match(inside) else 'if'} {inside}"
            mask = _masked(clause)
    keywords = list(_IF_OR_ELSE.finditer(mask))
    edges = [0, *(edge for keyword in keywords for edge in keyword.span()), len(clause)]
    pieces = [clause[start:end].strip() for start, end in pairwise(edges)]
    if all(pieces) and pieces[1::2] == ["if", "else"] * (len(keywords) // 2):
        yield False, clause
        return
    for before, piece in pairwise(["", *pieces]):
        if piece and piece != "if":
            yield before == "if", piece


def _is_condition(text: str) -> bool:
    mask = _masked(text)
    if re.search(r"\belse\b|\?", mask):
        return False
    if re.fullmatch(r"\([^()\[\]{};,]*\)", text):
        return _is_condition(text[1:-1])
    return bool(_COMPARISON.search(mask) or re.search(r"&|\b(?:and|or|not)\b", mask))


def _with_inner_lists(value: str, depth: int) -> str:
    """The value, with each list that it holds in brackets rewritten."""

    def rewritten(bracket: re.Match[str]) -> str:
        inside = value[bracket.start() + 1 : bracket.end() - 1]
        if re.search(
            r"(?:[Pp]iecewise|Cases|where) ?$", value[max(0, bracket.start() - 10) : bracket.start()]
        ):
            return f"({inside})"
        if not re.search(r"[;<>≤≥]|\bif\b", inside):
            return value[bracket.start() : bracket.end()]
        if re.search("[;:]|,.*\\bif\\b", _masked(inside), re.DOTALL) or bracket[0][0] == "{":
            return f"({_block([(0, line) for line in _lines(inside)], depth + 1)})"
        return f"({inside})"

    mask, pieces, end = _masked(value), [], 0
    for bracket in _BRACKETED.finditer(mask):
        pieces += [value[end : bracket.start()], rewritten(bracket)]
        end = bracket.end()
    return "".join(pieces) + value[end:]


def _formula(parts: list[_Part]) -> str:
    """Pairs each value with its condition. All that follows "otherwise" is a list of its own."""
    lists: list[list[str]] = [[]]
    last, order = None, None
    while parts:
        first, second = parts[0], parts[1] if len(parts) > 1 else None
        kinds = (first.kind, second and second.kind)
        if first.kind == "else" and second and lists[-1]:
            lists.append([])
            parts, order = parts[1:], None
        elif second and set(kinds) == {"value", "condition"} and order in (None, kinds):
            value, condition = (first, second) if first.kind == "value" else (second, first)
            lists[-1].append(f"({value.text}, {condition.text})")
            parts, order = parts[2:], kinds
        elif kinds == ("value", "else") and len(parts) == 2 and lists[-1]:  # noqa: SIM114
            last, parts = first.text, []
        elif kinds == ("value", None) and (not lists[-1] or " else " in _masked(first.text)):
            last, parts = first.text, []
        else:
            raise Unreadable(f"each case needs one formula and one condition, near {excerpt(first.text)!r}")
    if last is None and sum(map(len, lists)) < 2:
        raise Unreadable("it has only one case; say what holds otherwise")
    for cases in reversed(lists):
        if cases:
            last = f"{ANY_CASE}({', '.join([*cases, *([f'({last}, True)'] if last else [])])})"
    return last or ""


def _split(text: str, separator: str) -> list[str]:
    """The text cut at each separator that stands outside all brackets and quotes."""
    cuts = [edge for match in re.finditer(separator, _masked(text)) for edge in match.span()]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])][::2]


def _masked(text: str) -> str:
    """The text with a null for each character inside a bracket or a quote."""
    pieces, depth, end = [], 0, 0
    for mark in _QUOTE_OR_BRACKET.finditer(text):
        between = text[end : mark.start()]
        pieces.append("\0" * len(between) if depth else between)
        depth -= mark[0] in ")]}" and depth > 0
        pieces.append("\0" * len(mark[0]) if depth or len(mark[0]) > 1 else mark[0])
        depth += mark[0] in "([{"
        end = mark.end()
    return "".join(pieces) + ("\0" * (len(text) - end) if depth else text[end:])
