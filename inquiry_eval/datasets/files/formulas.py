"""Mends what a spreadsheet did to an equation's cell, and refuses what is not one formula."""

import re

from inquiry_eval import limits
from inquiry_eval.datasets.files import cells
from inquiry_eval.equations.syntax.functions import BUILT_IN, LIBRARY_FUNCTIONS
from inquiry_eval.errors import InquiryError, excerpt

_TAKES_COMMAS = re.compile(
    rf"(?i)(?:max|min|pow|log|piecewise|{'|'.join(LIBRARY_FUNCTIONS)})\s*(?:\\left)?[(\[{{]"
)
_STARTS_AND_ENDS_LIKE_A_FORMULA = re.compile(r"\s*[-−\w(\\.].*(?<=[\w)}])(?<!\\left)\s*", re.DOTALL)


def formula_text(value: object) -> str:
    """The cell as text for `Equation.parse`."""
    text = cells.text_of(value, "the equation")
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise InquiryError(f"the equation is longer than {limits.EXPRESSION_CHARACTERS:,} characters")
    if cells.SPREADSHEET_ERROR.fullmatch(text):
        raise InquiryError(
            f"the equation is {text}, because a spreadsheet tried to compute it; "
            "write the output first, as in y = -x, or format the cell as text"
        )
    if isinstance(value, cells.SheetFormula) and re.search(r'["&!$:]|^=[A-Z]+\d+$', text):
        raise InquiryError(
            f"the spreadsheet formula {excerpt(text)!r} has no saved text; paste it as a value"
        )
    text = cells.without_sheet_marks(text)
    if _may_be_a_system(text):
        raise InquiryError(
            f"the bars in {excerpt(text)!r} may separate a system of equations; "
            "give each its own row, or write an absolute value as abs(x)"
        )
    cells.refuse_thousands_point(text, ending="000")  # a fitted constant may well be 1.250
    return text if _TAKES_COMMAS.search(text) else cells.with_decimal_points(text)


def is_prose(text: str) -> bool:
    """Whether the text is words, such as a title, which the parser would read as a product."""
    if re.search(r"[=＝≔≡\\*^×·]|\bif\b.*[<>≤≥]", text):
        return False
    words = re.sub(r"[A-Za-z]+", lambda word: "1" if word[0].lower() in BUILT_IN else word[0], text)
    has_spaced_words = re.search(r"[A-Za-z]{3}\s+[A-Za-z]|[A-Za-z]\s+[A-Za-z]{3}", words)
    return bool(has_spaced_words or re.fullmatch(r"[A-Za-z]{2,}[\w\s.:]*", words))


def _may_be_a_system(text: str) -> bool:
    """Whether bars may part several formulas, as in `a|b|c`. In `a*|b|`, the first part is no formula."""
    parts = text.split("|")
    all_stand_alone = len(parts) > 1 and all(map(_STARTS_AND_ENDS_LIKE_A_FORMULA.fullmatch, parts))
    has_spaced_bar = re.search(r"[\w)|]\s+\|\s+[\w(|]", text)
    return all_stand_alone or bool(has_spaced_bar)
