"""Reads an answer as a model writes it: wrapped, on either side, with a word before or after."""

import re
from collections.abc import Sequence
from functools import lru_cache

from inquiry_eval.equations.equivalence import equivalent
from inquiry_eval.equations.names import Names
from inquiry_eval.equations.notation import normalise, without_special_tokens
from inquiry_eval.equations.parser import parse_normalised
from inquiry_eval.equations.size import check_length
from inquiry_eval.equations.tree import Expression, variables
from inquiry_eval.errors import Unreadable

_WRAPPERS = ("```", "***", "**", "__", "*", "_", "`", '"', "'")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_FLOURISH = "✅✔✓☑🎉👉∎"  # never a cross, which would take the answer back
_FENCE = re.compile(r"```[a-z]*[ \t]*\r?\n")
_BOLD_OUTPUT = re.compile(r"^\s*\*\*(\w+)\*\*(?=\s*=)")
_LEAD_IN = re.compile(
    r"[*_#> ]*[A-Za-z][A-Za-z ,'*]{0,200}?"
    r"(?::(?!=)[*_]*(?=\s)|:(?![=*_])"
    r"|(?:\b(?:is|be|that|think|believe|guess|equation|formula|given by)\b:? *){1,4})\s*"
    r"|(?i:so|thus|hence|therefore),? +"
    r"|(?i:based on|from|given|according to|looking at|in summary|overall|finally)\b[a-z ]{0,80}, +"
)
_REMARK = re.compile(
    r"(?P<comment>#|(?<=\s)//(?= ?[A-Za-z]))"
    r"|[,;]? *\b(?:where|which|because|since|based on)\b"
    r"| (?:fits|matches|explains|holds|works|agrees|is consistent)\b"
    r"| (?:for|in) (?:all|every|each) (?:\w+ ){0,2}(?:observation|experiment|data|trial)"
    r"| is (?:the|my) (?:\w+ )?(?:answer|equation|formula)\b"
    r"|(?:[.,;!][*_`]*\s|\n|—)\s*(?=[A-Za-z])|\s\((?=\s*[A-Za-z])"
)
_HEDGE = re.compile(r"\b(?:or|either|alternative(?:ly)?|otherwise|else|instead|unless|could also)\b|±", re.I)
_QUALIFIER = re.compile(
    r"\b(?:not|no|never|wrong|incorrect|if|when|except|but|only|plus|minus|times|over|divid\w+|multipl\w+"
    r"|add\w*|subtract\w*|squared?|cubed?|doubled?|halved|half|twice|negated?|negative|round\w*|mod\w*"
    r"|approx\w*|roughly|constant|offset|scaled?|absolute|power|root|then|part\w*|\w+n't|cannot|ruled?"
    r"|(?:reduc|increas|decreas|invert|shift|revers|flipp|lower|rais|replac|swapp|reject|refut|fail)ed"
    r"|inverse|reciprocal|less|fails)\b",
    re.I,
)
# A reason may speak of any arithmetic, so only a turn in the argument makes it a rival.
_REASON = re.compile(r"\W*(?:(?:this|that|it) is )?(?:because|since)\b", re.I)
_TURN = re.compile(r"\b(?:but|however|except|only|if|so|wait|actually|wrong|should|maybe|perhaps)\b", re.I)
_FORMULA = re.compile(r"=|[<>≠≈≤≥]|[\w)] ?[+*/^] ?[\w(]|\b\w ?- ?\w\b")


def read_answer(text: str, inputs: Sequence[str], output: str) -> Expression:
    """The output as an expression of the inputs. Raises `Unreadable` with the reason."""
    check_length(text)
    result = _read_once(text, tuple(inputs), output)
    if isinstance(result, str):
        raise Unreadable(result)
    return result


def readable(text: str, inputs: Sequence[str], output: str) -> Expression | None:
    try:
        return read_answer(text, inputs, output)
    except Unreadable:
        return None


@lru_cache(maxsize=1024)
def _read_once(text: str, inputs: tuple[str, ...], output: str) -> Expression | str:
    try:
        return _read(text, Names((*inputs, output)), output)
    except Unreadable as problem:
        return str(problem)


def _read(text: str, names: Names, output: str) -> Expression:
    text = unwrap(_BOLD_OUTPUT.sub(r"\1", normalise(_FENCE.sub("```", without_special_tokens(text)))))
    text = unwrap(_without_lead_in(text, names))
    text = unwrap(_without_remark(text, names, output))
    if _HEDGE.search(text) and not any(_HEDGE.fullmatch(name) for name in names.all):
        raise Unreadable("it offers more than one equation")

    sides = [unwrap(side) for side in re.split(r":=|==?", text)]
    formulas = [side for side in sides if not _names_output(side, names, output)]
    if len(sides) > 1 and len(formulas) == len(sides):
        raise Unreadable(f"one side must be {output} alone")
    if not formulas or len(formulas) > 4:
        raise Unreadable("it needs one formula")
    expressions = [parse_normalised(formula, names) for formula in formulas]
    if any(output in variables(expression) for expression in expressions):
        raise Unreadable(f"the formula may not use the output {output}")
    if not all(equivalent(expressions[0], other) for other in expressions[1:]):
        raise Unreadable("it offers more than one equation")
    return expressions[0]


def unwrap(text: str) -> str:
    """Without Markdown emphasis, quotes, closing punctuation, or brackets around a whole equation."""
    while True:
        text = text.strip().strip(_FLOURISH).strip()
        wrapper = next((w for w in _WRAPPERS if text.startswith(w) and text.endswith(w)), None)
        if wrapper and len(text) > 2 * len(wrapper):
            text = text[len(wrapper) : -len(wrapper)]
        elif text.endswith((".", ";", ",")) and not text.endswith(".."):
            text = text[:-1]
        elif "=" in text and text[0] in _BRACKETS and closing_bracket(text, 0) == len(text) - 1:
            text = text[1:-1]
        else:
            return text


def closing_bracket(text: str, start: int) -> int | None:
    """Where the bracket that opens at `start` closes."""
    opening, depth = text[start], 0
    for match in re.compile(re.escape(opening) + "|" + re.escape(_BRACKETS[opening])).finditer(text, start):
        depth += 1 if match[0] == opening else -1
        if depth == 0:
            return match.start()
    return None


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


def _has_prose(text: str, names: Names) -> bool:
    """Whether it starts as a sentence does, and not as more of a formula."""
    word = re.search(r"(?:\bI[ '](?=[a-z]))?([A-Za-z]\w*)", text)
    if not word or not word[1].isalpha() or word[1].isupper() or len(word[0]) == 1:
        return False
    try:
        names.split(word[1])
    except Unreadable:
        return True
    return False


def _without_lead_in(text: str, names: Names) -> str:
    for _ in range(4):
        match = _LEAD_IN.match(text)
        if (
            not match
            or not _has_prose(match[0], names)
            or _HEDGE.search(match[0])
            or _QUALIFIER.search(match[0])
        ):
            break
        text = text[match.end() :]
    return text


def _without_remark(text: str, names: Names, output: str) -> str:
    """Drops closing words, but only words that cannot change or rival the formula."""
    for match in _REMARK.finditer(text):
        remark = text[match.start() :]
        if match["comment"] != "#" and not _has_prose(remark[:80], names):
            continue
        another = re.search(rf"\b{re.escape(output)}\s*=\s*[-(]*[A-Za-z]", remark)
        if match["comment"]:
            rival = another or re.search(r"\b(?:maybe|perhaps|possibly)\b", remark)
        elif _REASON.match(remark):
            rival = another or _TURN.search(remark)
        else:
            rival = _QUALIFIER.search(remark) or _FORMULA.search(remark)
        # A lone word in brackets or after // may be an unknown variable, not a remark.
        lone_word = match[0].strip() in ("(", "//") and len(re.findall(r"\w+", remark)) < 2
        if (
            rival
            or _HEDGE.search(remark)
            or (lone_word and not re.search(r"[a-z]{2}(?:ed|nt|nal)\b", remark))
        ):
            return text
        return text[: match.start()]
    return text
