"""Brings a Thought to plain text: no markup, digits for number words, and signs for spoken arithmetic."""

import re

from inquiry_eval import limits
from inquiry_eval.equations.syntax.notation import FRACTION, normalise
from inquiry_eval.errors import Unreadable

MOST_CHARACTERS = 6_000

_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\d))+[.!?]*")
_ENDLESS_WORD = re.compile(rf"\b\w{{{limits.NAME_CHARACTERS + 1},}}")
_UNEQUAL = re.compile(r"\\neq?\b|\\not ?=|!=|=/=|(?<= )(?:/=|<>)(?= )")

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
_BOLD = re.compile(r"(?<![\w)])\*\*(?=\S)(.{1,200}?)(?<=\S)\*\*(?![\w(])")
_POWER = re.compile(r"(?<=[\w)])(?: ?\*\* ?(?=-?[\d(])|\*\*(?=\w)| \*\* (?=\w))")
_MARKUP = re.compile(r"\*\*|`|^[ \t]{0,8}(?:[-*•]|\d{1,2}[.)]) ", re.M)
# "By a factor of (6/5)" says the same as "by a factor of 6/5". A bracket within a formula stays.
_BRACKETED_NUMBER = re.compile(
    r"(?<=[a-z]{2} )(?:\(\((-?[\d.]+)\)/\(([\d.]+)\)\)|\((-?\d[\d.]*)(?: ?/ ?([\d.]+))?\))"
    r"(?! ?[-+*/^(]|\w)"
)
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
    """The Thought in the plain form that every pattern in this folder expects."""
    text = _ARROWS.sub(" → ", _bounded(text))
    text = _UNEQUAL.sub("≠", text).replace("\\approx", "≈").replace("\\propto", "∝").replace("—", " ; ")
    text = text.replace("↑", " up ").replace("↓", " down ").replace("½", "0.5")
    text = _MARKUP.sub("", _POWER.sub("^", _BOLD.sub(r"\1", text)))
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
    return _BRACKETED_NUMBER.sub(lambda match: "/".join(filter(None, match.groups())), text)


def sentences_of(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def _bounded(text: str) -> str:
    """The text at a length on which the patterns stay fast, without endless words or runs of one sign."""
    if len(text) > MOST_CHARACTERS:
        # Keep its start and its end, without the sentences that the cut goes through.
        start, end = text[: MOST_CHARACTERS // 2], text[-MOST_CHARACTERS // 2 :]
        text = f"{start.rsplit('. ', 1)[0]}.\n{end.split('. ', 1)[-1]}"
    return re.sub(r"(\W)\1{20,}", r"\1", _ENDLESS_WORD.sub("something", text))


def _digits(match: re.Match[str]) -> str:
    """A number word as digits. The pronoun in "the last one" stays a word."""
    tens, units, alone, fold = (group and group.lower() for group in match.groups())
    if alone == "one" and _PRONOUN_BEFORE.search(match.string[max(0, match.start() - 14) : match.start()]):
        return match[0]
    return str(_TENS.get(tens or "", 0) + _UNITS.get(units or alone or "", 0)) + ("x" if fold else "")
