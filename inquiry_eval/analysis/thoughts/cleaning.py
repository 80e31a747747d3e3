"""Brings a Thought to plain text: no markup, digits for number words, and signs for spoken arithmetic."""

import re

from inquiry_eval.equations.notation import FRACTION, normalise
from inquiry_eval.errors import Unreadable

MOST_CHARACTERS = 6_000

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_UNITS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_TENS = {
    word: 20 + 10 * n
    for n, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"])
}
_NUMBER_WORD = re.compile(
    rf"\b(?:({'|'.join(_TENS)})(?:[- ]({'|'.join(_UNITS)}))?|({'|'.join(_UNITS)}))(?:(fold)|\b)", re.I
)
_PRONOUN_BEFORE = re.compile(
    r"\b(?:the|this|that|which|last|first|latest|previous|next|new|each|every|no|other|\w+ic) $", re.I
)
_ARROWS = re.compile(r"-+>|=>|[→⇒⟶➜↦]|\\(?:to|[Rr]ightarrow|implies|mapsto)\b")
_BRACED = r"\{([^{}]{0,80})\}"
_OPERAND_BEFORE, _OPERAND_AFTER = r"(?<=[\d)])", r"(?= ?(?:[-(]|\d))"
_SPOKEN = [
    (re.compile(pattern, re.I), sign)
    for pattern, sign in (
        (r"\b(?:negative) (?=\d)|(?<=\bis )minus (?=\d)", "-"),
        (rf"{_OPERAND_BEFORE} squared\b", "^2"),
        (rf"{_OPERAND_BEFORE} cubed\b", "^3"),
        (rf"{_OPERAND_BEFORE} (?:times|multiplied by|x){_OPERAND_AFTER}|(?<=\d)x(?=\d)", " *"),
        (rf"{_OPERAND_BEFORE} (?:divided by|over){_OPERAND_AFTER}", " /"),
        (rf"{_OPERAND_BEFORE} plus{_OPERAND_AFTER}", " +"),
        (rf"{_OPERAND_BEFORE} (?:minus|less|take away){_OPERAND_AFTER}", " -"),
        (r"(?<=\d),(?=\d{3}\b(?!,\d{1,2}\b))", ""),
    )
]


def cleaned(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        text = text[: MOST_CHARACTERS // 2] + "\n" + text[-MOST_CHARACTERS // 2 :]
    text = _ARROWS.sub(" → ", text)
    text = (
        re.sub(r"\\neq?\b|!=", "≠", text)
        .replace("\\approx", "≈")
        .replace("\\propto", "∝")
        .replace("—", " ; ")
    )
    text = text.replace("↑", " up ").replace("↓", " down ").replace("½", "0.5")
    text = re.sub(
        r"(?<![\w)])\*\*(?=\S)|\*\*(?![\w(])|`|^[ \t]{0,8}(?:[-*•]|\d{1,2}[.)]) ", "", text, flags=re.M
    )
    try:
        text = normalise(text.replace("$", ""))
    except Unreadable:
        text = text.replace(FRACTION, "")
    text = re.sub(r"\^\s{0,3}" + _BRACED, r"^(\1)", text)
    for _ in range(3):
        text = re.sub(FRACTION + _BRACED + " ?" + _BRACED, r"((\1)/(\2))", text)
    text = re.sub(r"[ \t]+", " ", _NUMBER_WORD.sub(_digits, text))
    for pattern, sign in _SPOKEN:
        text = pattern.sub(sign, text)
    return text


def _digits(match: re.Match[str]) -> str:
    tens, units, alone, fold = (group and group.lower() for group in match.groups())
    if alone == "one" and _PRONOUN_BEFORE.search(match.string[max(0, match.start() - 14) : match.start()]):
        return match[0]
    return str(_TENS.get(tens or "", 0) + _UNITS.get(units or alone or "", 0)) + ("x" if fold else "")
