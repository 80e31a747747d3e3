"""What every format's reader yields, and how that becomes equations or one error."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from inquiry_eval import limits
from inquiry_eval.datasets.files.columns import column
from inquiry_eval.datasets.files.rows import equation_from
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError

MOST_PROBLEMS = 20
_DECIMAL_COMMA = re.compile(r"(?m)^[-−]?\d+,\d+$|\d,\d+ ?\.\.|\.\. ?[-−]?\d+,\d")
_THOUSANDS_POINT = re.compile(r"(?<![\w,])(?<!\d\.)[1-9]\d{0,2}\.\d{3}(?!\w|[.,]\d)")


class Entry(NamedTuple):
    place: str
    item: object  # what `equation_from` takes, or the InquiryError that the reader found there


def equations_of(entries: Iterable[Entry], source: str, skipped: list[str] | None) -> list[Equation]:
    found = list(islice(entries, limits.EQUATIONS + 1))
    if len(found) > limits.EQUATIONS:
        raise too_many(source)
    if not found:
        raise InquiryError(f"{source}: there are no equations in it")
    has_decimal_commas = any(_DECIMAL_COMMA.search(_range_text(item)) for _, item in found)
    equations = []
    problems: list[str] = []
    for place, item in found:
        try:
            if isinstance(item, InquiryError):
                raise item
            if has_decimal_commas and (number := _THOUSANDS_POINT.search(_range_text(item))):
                raise InquiryError(
                    f"the point in {number[0]} may mark thousands, as other ranges have decimal commas; "
                    "use no thousands separator"
                )
            equations.append(equation_from(item))
        except InquiryError as problem:
            if skipped is None and len(problems) == MOST_PROBLEMS:
                problems.append(f"There are more bad rows, from {place} on.")
                break
            problems.append(f"{place}: {problem}")
    if skipped is not None and equations:
        skipped.extend(problems)
    elif problems:
        raise InquiryError("\n".join(problems[: MOST_PROBLEMS + 1]))
    return equations


def _range_text(item: object) -> str:
    """A row's typed ranges, one cell a line."""
    cells = item.items() if isinstance(item, Mapping) else ()
    return "\n".join(
        " ".join(cell.split())
        for heading, cell in cells
        if isinstance(cell, str) and (found := column(heading)) and found.field in ("low", "high", "ranges")
    )


def too_many(source: str) -> InquiryError:
    return InquiryError(f"{source}: it has more than the limit of {limits.EQUATIONS:,} equations")


def too_large(source: str) -> InquiryError:
    return InquiryError(
        f"{source}: it unpacks to more than the limit of {limits.EQUATION_FILE_BYTES:,} bytes"
    )
