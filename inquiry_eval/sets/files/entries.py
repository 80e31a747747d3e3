"""What every format's reader yields, and how that becomes equations or one error."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from inquiry_eval import limits
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError
from inquiry_eval.sets.files.rows import equation_from

MOST_PROBLEMS = 20


class Entry(NamedTuple):
    place: str
    item: object  # what `equation_from` takes, or the InquiryError that the reader found there


def equations_of(entries: Iterable[Entry], source: str) -> list[Equation]:
    found = list(islice(entries, limits.EQUATIONS + 1))
    if len(found) > limits.EQUATIONS:
        raise too_many(source)
    if not found:
        raise InquiryError(f"{source}: there are no equations in it")
    equations = []
    problems: list[str] = []
    for place, item in found:
        try:
            if isinstance(item, InquiryError):
                raise item
            equations.append(equation_from(item))
        except InquiryError as problem:
            if len(problems) == MOST_PROBLEMS:
                problems.append(f"There are more bad rows, from {place} on.")
                break
            problems.append(f"{place}: {problem}")
    if problems:
        raise InquiryError("\n".join(problems))
    return equations


def too_many(source: str) -> InquiryError:
    return InquiryError(f"{source}: it has more than the limit of {limits.EQUATIONS:,} equations")


def too_large(source: str) -> InquiryError:
    return InquiryError(
        f"{source}: it unpacks to more than the limit of {limits.EQUATION_FILE_BYTES:,} bytes"
    )
