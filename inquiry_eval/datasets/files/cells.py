"""Single values as people type them and as spreadsheets change them."""

import datetime
import math
import re
import unicodedata
from collections.abc import Mapping
from numbers import Number

from inquiry_eval import limits
from inquiry_eval.equations.names import BUILT_IN
from inquiry_eval.errors import InquiryError, excerpt

SPREADSHEET_ERROR = re.compile(r"#(?:[A-Z/0]+[?!]|N/A)|Err:\d+")
_PLACEHOLDERS = frozenset({"", "-", "--", "–", "—", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n"})
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_NUMBER_WITH_COMMA = re.compile(r"(?<![\w.])\d+(?:,\d+)+")
_TAKES_COMMAS = re.compile(r"(?:max|min|pow|log)\s*(?:\\left)?[(\[{]", re.IGNORECASE)


class SheetFormula(str):
    """A cell that a spreadsheet took for a formula, with the number that it computed, if any."""

    value: object = None


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not text_of(value)
    if isinstance(value, Mapping | list | tuple):
        return not value
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_missing(value: object) -> bool:
    """Blank, or a mark such as N/A that stands for blank."""
    return is_blank(value) or (isinstance(value, str) and text_of(value).casefold() in _PLACEHOLDERS)


def text_of(value: object, what: str = "a value") -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise InquiryError(f"the spreadsheet turned {what} into a date or time; format the cell as text")
    if not isinstance(value, str | Number):
        raise InquiryError(f"{what} must be text or a number, not {kind_of(value)}")
    return unicodedata.normalize("NFC", str(value).translate(_INVISIBLE)).strip()


def kind_of(value: object) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "a mapping" if isinstance(value, Mapping) else "a list"
    return "nothing" if value is None else f"the {type(value).__name__} {excerpt(str(value))}"


def number_text(value: object) -> str:
    """One end of a range, for `Equation.parse` to read."""
    if isinstance(value, SheetFormula) and value.value is not None:
        value = value.value
    text = _without_sheet_marks(text_of(value, "a range"))
    if re.fullmatch(r"\([\d.,\s]+\)", text):
        raise InquiryError(f"the brackets of {excerpt(text)} may mean a negative number; use a minus or none")
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", text)
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})", text):
        return text.replace(",", "")
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,})", text):
        return text.replace(".", "").replace(",", ".")
    return _with_decimal_points(text)


def formula_text(value: object) -> str:
    text = text_of(value, "the equation")
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise InquiryError(f"the equation is longer than {limits.EXPRESSION_CHARACTERS:,} characters")
    if SPREADSHEET_ERROR.fullmatch(text):
        raise InquiryError(
            f"the equation is {text}, because a spreadsheet tried to compute it; "
            "write the output first, as in y = -x, or format the cell as text"
        )
    if isinstance(value, SheetFormula) and re.search(r'["&!$:]|^=[A-Z]+\d+$', text):
        raise InquiryError(
            f"the spreadsheet formula {excerpt(text)!r} has no saved text; paste it as a value"
        )
    text = _without_sheet_marks(text)
    return text if _TAKES_COMMAS.search(text) else _with_decimal_points(text)


def looks_like_equation(value: object) -> bool:
    """For text that is about to be passed over, such as a title."""
    if not isinstance(value, str):
        return False
    text = text_of(value)[: limits.EXPRESSION_CHARACTERS]
    if re.fullmatch(r"[\w\s]+=\s*[\d.,]*|sep=.", text):
        return False
    return bool(re.match(r"[^\W\d]\w*\s*=\s*[^=\s]|[\w()./+-]+ ?(?:\*\*?|[×·^]) ?[\w(]", text))


def _without_sheet_marks(text: str) -> str:
    if text.startswith(("'=", "'-", "'+")) or re.fullmatch(r"'[^']+", text):
        text = text[1:]
    if quoted := re.fullmatch(r'="([^"]*)"', text):
        return quoted[1]
    text = re.sub(r"\bpi\(\)", "pi", text, flags=re.IGNORECASE)
    if text.startswith("="):
        return re.sub(r"_xl[a-z]+\.|@", "", text[1:]).replace("POWER(", "pow(")
    return text


def _with_decimal_points(text: str) -> str:
    def with_point(number: re.Match[str]) -> str:
        if number[0].count(",") > 1 or re.fullmatch(r"[1-9]\d{0,2},\d{3}", number[0]):
            raise InquiryError(
                f"the comma in {excerpt(number[0])} may mark decimals or thousands; "
                "use a decimal point and no thousands separator"
            )
        return number[0].replace(",", ".")

    return _NUMBER_WITH_COMMA.sub(with_point, text)


def is_prose(text: str) -> bool:
    """A title would otherwise be read as a product of its words."""
    if re.search(r"[=＝≔≡\\*^×·]", text):
        return False
    words = re.sub(r"[A-Za-z]+", lambda word: "1" if word[0].lower() in BUILT_IN else word[0], text)
    return bool(
        re.search(r"[A-Za-z]{3}\s+[A-Za-z]|[A-Za-z]\s+[A-Za-z]{3}", words)
        or re.fullmatch(r"[A-Za-z]{2,}[\w\s.:]*", words)
    )
