"""Rounds numbers and writes them, as the learner sees them or with nothing lost."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from inquiry_eval.seeding import seeded_below

UNDEFINED = "undefined"
CHOICE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_ -]{0,63}")
_MOST_LEADING_ZEROS = 12


class Choice(Fraction):
    """A named value of an input, such as `ice`. `str` gives its name, and it is always written as that.

    As a number it is a digest of the name, so that points hold one type and `surface == "ice"` compares two
    numbers. Letter case makes no difference.
    """

    __slots__ = ("name",)
    name: str
    # A comparison with a float calls this, and must get a plain number.
    from_float = Fraction.from_float  # type: ignore[assignment]

    def __new__(cls, name: str) -> "Choice":
        choice = super().__new__(cls, 2**48 + seeded_below(2**48, "choice", name.casefold()))
        choice.name = name
        return choice

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str, /) -> str:
        return format(self.name, spec)

    def __repr__(self) -> str:
        return f"Choice({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Choice, (self.name,)

    def __copy__(self) -> "Choice":
        return self

    def __deepcopy__(self, memo: Any) -> "Choice":
        return self


def value_from(text: str) -> Fraction:
    """The value that `show_exactly` wrote as this text."""
    return Choice(text) if text[:1].isalpha() else Fraction(text)


def show(value: Fraction | None) -> str:
    """A value as the learner sees it: whole, or rounded to six decimals or six significant digits."""
    if value is None:
        return UNDEFINED
    if value.denominator == 1:
        return show_exactly(value)
    places = shown_places(value)
    return _decimal(round(value * 10**places), places)


def show_observed(inputs: Mapping[str, Fraction], output: str, result: Fraction | None) -> str:
    """An observation as the learner sees it: `{A: 1, B: 2, C: 3}`."""
    return (
        "{" + ", ".join(f"{name}: {show(value)}" for name, value in {**inputs, output: result}.items()) + "}"
    )


def rounded(value: Fraction | None, digits: int | None = None) -> Fraction | None:
    """The number that `show` writes or, with `digits`, the value at that many significant digits."""
    if value and digits:
        return round(value, significant_place(value, digits))
    return value if value is None or value.denominator == 1 else round(value, shown_places(value))


def significant_place(value: Fraction, digits: int) -> int:
    """The decimal place of the last significant digit of a value other than 0; negative for tens and up."""
    size = abs(value)
    exponent = (size.numerator.bit_length() - size.denominator.bit_length()) * 30103 // 100000 - 2
    while Fraction(10) ** (exponent + 1) <= size:
        exponent += 1
    return digits - 1 - exponent


def shown_places(value: Fraction) -> int:
    """The decimal place at which `show` rounds."""
    numerator, denominator = abs(value.numerator), value.denominator
    if numerator == 0 or numerator * 10 >= denominator:
        return 6
    zeros = max(0, (denominator.bit_length() - numerator.bit_length()) * 30102 // 100000 - 2)
    while numerator * 10 ** (zeros + 1) < denominator:
        zeros += 1
    return 6 + zeros


def show_exactly(value: Fraction) -> str:
    """A value with nothing lost: a decimal where one ends, else a fraction."""
    if isinstance(value, Choice):
        return value.name
    if value.denominator == 1:
        return _digits(value.numerator)
    places = value.denominator.bit_length()
    scaled, remainder = divmod(value.numerator * 10**places, value.denominator)
    if remainder:
        return f"{_digits(value.numerator)}/{_digits(value.denominator)}"
    return _decimal(scaled, places)


def _digits(number: int) -> str:
    """The number in decimal. Unlike `str`, this has no limit on the number of digits."""
    return str(Decimal(number))


def _decimal(scaled: int, places: int) -> str:
    sign, digits = "-" if scaled < 0 else "", _digits(abs(scaled))
    if scaled and places - len(digits) > _MOST_LEADING_ZEROS:
        mantissa = f"{digits[0]}.{digits[1:]}".rstrip("0").rstrip(".")
        return f"{sign}{mantissa}e{len(digits) - 1 - places}"
    digits = digits.rjust(places + 1, "0")
    return sign + f"{digits[:-places]}.{digits[-places:]}".rstrip("0").rstrip(".")
