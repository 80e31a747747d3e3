"""Reads what a user says of the variables: their names, and the values that each input may take."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from inquiry_eval import limits
from inquiry_eval.equations.equivalence.points import Bounds, Choices, Ranges
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import normalise
from inquiry_eval.equations.syntax.numbers import CHOICE_NAME, Choice
from inquiry_eval.equations.syntax.parser import parse_expression
from inquiry_eval.equations.user_formulas import NAME
from inquiry_eval.errors import InquiryError, Unreadable, excerpt

Domain = Sequence[float | Fraction | str]
"""A low and a high end, a `range` of whole numbers, or the names of choices."""


def variable_name(text: str) -> str:
    """A user's name for a variable in plain letters: `ρ` is `rho`, and `m₁` is `m_1`."""
    name = normalise(str(text)).strip()
    if not NAME.fullmatch(name):
        raise InquiryError(
            f"{excerpt(str(text))!r} is not a variable name: use a letter, then letters, digits or _"
        )
    return name


def read_domains(domains: Mapping[str, Domain]) -> tuple[Ranges, Choices]:
    """The ranges and the choices of a world. Raises `InquiryError` with the cause."""
    ranges: dict[str, Bounds] = {}
    choices: dict[str, range | tuple[Choice, ...]] = {}
    for written, domain in domains.items():
        name = variable_name(written)
        if isinstance(domain, range):
            if domain.step < 0 or not domain[1:] or max(-domain[0], domain[-1]) > limits.WHOLE_INPUT:
                raise InquiryError(
                    f"the whole numbers of {name} must be two or more, rising, and within "
                    f"{limits.WHOLE_INPUT:,} of 0"
                )
            ranges[name], choices[name] = (Fraction(domain[0]), Fraction(domain[-1])), domain
        elif isinstance(domain, list | tuple) and domain and all(map(is_a_name, domain)):
            choices[name] = _named(name, domain)
        else:
            ranges[name] = _bounds(name, domain)
    return ranges, choices


def number_in(text: object) -> Fraction | None:
    """The value of a number or of an expression such as `2*pi`, if it is one."""
    try:
        return evaluate(parse_expression(str(text), Names(())), {}, digits=15)
    except Unreadable:
        return None


def is_a_name(value: object) -> bool:
    """Whether it is a word, and not a number such as `pi` or `inf`."""
    is_word = isinstance(value, str) and value.strip()[:1].isalpha()
    return is_word and number_in(value) is None and not re.fullmatch(r"(?i)inf(inity)?|nan", str(value))


def _named(name: str, words: Sequence[object]) -> tuple[Choice, ...]:
    choices = tuple(Choice(" ".join(str(word).split())) for word in words)
    if odd := [one for one in choices if not CHOICE_NAME.fullmatch(one.name)]:
        raise InquiryError(
            f"the choice {excerpt(odd[0].name)!r} of {name} may hold only English letters, digits, "
            "spaces, _ and -"
        )
    if not 2 <= len(set(choices)) == len(choices) <= limits.CHOICES:
        raise InquiryError(f"{name} needs 2 to {limits.CHOICES} choices that differ in more than letter case")
    return choices


def _bounds(name: str, pair: Domain) -> Bounds:
    if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
        raise InquiryError(f"the range of {name} must be two numbers, low and high")
    values = []
    for bound in pair:
        if (value := number_in(bound)) is None:
            raise InquiryError(f"the range of {name} has {excerpt(str(bound))!r}, which is not a number")
        values.append(value)
    if values[0] >= values[1]:
        raise InquiryError(f"the range of {name} must go from low to high")
    return values[0], values[1]
