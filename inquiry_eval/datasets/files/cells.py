"""Reads single values as people type them and as spreadsheets change them."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError, excerpt

Row = tuple[str, Sequence[object]]
"""A place in a file, and the cells there."""
Entry = tuple[str, object]
"""A place in a file, and what `equation_from` takes, or the `InquiryError` that was found there."""

SPREADSHEET_ERROR = re.compile(r"#(?:[A-Z/0]+[?!]|N/A)|Err:\d+")
_PLACEHOLDERS = frozenset({"", "-", "--", "–", "—", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n"})
# A terminal's colour codes, control characters, and marks of no width.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")


class SheetFormula(str):
    """A cell that a spreadsheet took for a formula, with the number that it computed, if any."""

    result: object = None


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not text_of(value)
    if isinstance(value, Mapping | list | tuple):
        return not value
    return value is None or (isinstance(value, float) and math.isnan(value))


def filled(cells: Iterable[object]) -> list[object]:
    return [cell for cell in cells if not is_blank(cell)]


def is_missing(value: object) -> bool:
    """Whether the value is blank, or a mark such as N/A that stands for blank."""
    return is_blank(value) or (isinstance(value, str) and text_of(value).casefold() in _PLACEHOLDERS)


def text_of(value: object, what: str = "a value") -> str:
    """A cell as clean text. If it is neither text nor a number, the error calls it `what`."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise InquiryError(f"the spreadsheet turned {what} into a date or time; format the cell as text")
    if not isinstance(value, str | Number):
        raise InquiryError(f"{what} must be text or a number, not {kind_of(value)}")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", str(value))).strip()


def kind_of(value: object) -> str:
    """Describes a value for an error message."""
    if isinstance(value, Mapping | list | tuple):
        return "a mapping" if isinstance(value, Mapping) else "a list"
    return "nothing" if value is None else f"the {type(value).__name__} {excerpt(str(value))}"


def number_text(value: object) -> str:
    """One end of a range, with a decimal point and no thousands separators. Refuses an ambiguous one."""
    text = without_sheet_marks(text_of(computed(value), "a range"))
    if re.fullmatch(r"\([\d.,\s]+\)", text):
        raise InquiryError(f"the brackets of {excerpt(text)} may mean a negative number; use a minus or none")
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", text)
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})", text):
        return text.replace(",", "")
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,})", text):
        return text.replace(".", "").replace(",", ".")
    refuse_thousands_point(text, ending="0")  # as decimals, 12.500 would need no last zero
    return with_decimal_points(text)


def refuse_thousands_point(text: str, ending: str = "") -> None:
    """Refuses a number such as 12.000, if it has this ending. In much of Europe that is twelve thousand."""
    for number in re.findall(r"(?<![\w,])(?<!\d\.)[1-9]\d{0,2}\.\d{3}(?!\w|[.,]\d)", text):
        if number.endswith(ending):
            raise InquiryError(
                f"the point in {number} may mark decimals or thousands; write {number.replace('.', '')} "
                f"for thousands, or {number}0 for decimals"
            )


def with_decimal_points(text: str) -> str:
    """Turns `0,5` into `0.5`. Refuses `1,000`, which has two readings."""

    def with_point(number: re.Match[str]) -> str:
        if number[0].count(",") > 1 or re.fullmatch(r"[1-9]\d{0,2},\d{3}", number[0]):
            raise InquiryError(
                f"the comma in {excerpt(number[0])} may mark decimals or thousands; "
                "use a decimal point and no thousands separator"
            )
        return number[0].replace(",", ".")

    return re.sub(r"(?<![\w.])\d+(?:,\d+)+", with_point, text)


def computed(value: object) -> object:
    """The saved result of a spreadsheet's formula. Any other value is returned as it is."""
    return value.result if isinstance(value, SheetFormula) and value.result is not None else value


def without_sheet_marks(text: str) -> str:
    """Turns a spreadsheet's notation, such as a leading `=` or `'`, `PI()` or `POWER(`, into ours."""
    if text.startswith(("'=", "'-", "'+")) or re.fullmatch(r"'[^']+", text):
        text = text[1:]
    if quoted := re.fullmatch(r'="([^"]*)"', text):
        return quoted[1]
    text = re.sub(r"\bpi\(\)", "pi", text, flags=re.IGNORECASE)
    if text.startswith("="):
        return re.sub(r"_xl[a-z]+\.|@", "", text[1:]).replace("POWER(", "pow(")
    return text


def looks_like_equation(value: object) -> bool:
    """Whether a value may be an equation, and so must not be passed over as a title or a note."""
    if not isinstance(value, str):
        return False
    text = text_of(value)[: limits.EXPRESSION_CHARACTERS]
    if re.fullmatch(r"[\w\s]+=\s*[\d.,]*|sep=.", text):
        return False
    return bool(re.match(r"[^\W\d]\w*\s*=\s*[^=\s]|[\w()./+-]+ ?(?:\*\*?|[×·^]) ?[\w(]", text))
