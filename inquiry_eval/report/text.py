"""Writes numbers and lists for people to read, and makes text from models and logs safe to show."""

import re
from collections.abc import Iterable
from math import isinf, isnan

from inquiry_eval.analysis.horizon import Estimate, Horizon
from inquiry_eval.report.stats.statistics import Interval, Mean

MISSING = "–"

# Control characters but the line break, those that reorder what follows, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ABSOLUTE_PATH = re.compile(
    r"""
    (?: file:// | \b[A-Za-z]:(?=\\) | (?<=\w/) | (?<![\w.)\]/\\~<*-])(?=/) )  # not within a word, URL or tag
    (?: (?:/|\\+) (?P<last>[^\s/\\'"`,;:()\[\]<>]+) )+
    """,
    re.VERBOSE,
)


def one_line(text: object) -> str:
    """The text without line breaks, terminal escapes, or characters that reorder what follows."""
    spaced = " ".join(str(text).split())
    return spaced if spaced.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in spaced)


def printable(text: str) -> str:
    """As `one_line`, but it keeps lines and indentation."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\t", "    "))


def without_paths(text: str) -> str:
    """Cuts each absolute path down to its last part. Not for equations, in which a slash divides."""
    return _ABSOLUTE_PATH.sub(r"\g<last>", text)


def in_words(items: Iterable[str], conjunction: str = "and") -> str:
    """Joins the items as in `a, b and c`."""
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def title_of(key: str) -> str:
    return key.replace("_", " ").capitalize()


def lines(*parts: str) -> str:
    """Joins the parts that are not empty, one on each line."""
    return "\n".join(filter(None, parts))


def number(value: float, form: str) -> str:
    return MISSING if isnan(value) else format(value, form)


def percent(share: float, sign: str = "") -> str:
    return number(100 * share, f"{sign}z.1f")


def interval(estimate: Interval, sign: str = "") -> str:
    return f"[{percent(estimate.low, sign)}, {percent(estimate.high, sign)}]"


def with_interval(estimate: Interval, mark: str = "", sign: str = "") -> str:
    """A table's cell: the figure, and under it the interval."""
    if isnan(estimate.value):
        return MISSING
    return f"{percent(estimate.value, sign)}{mark}\n{interval(estimate, sign)}"


def estimate_lines(estimate: Estimate, mark: str = "") -> str:
    """A horizon or a ratio of two, as a table's cell: the figure and its interval, or a bound."""
    low, high = _two_decimals(estimate.low), _two_decimals(estimate.high)
    if estimate.value is not None:
        return f"{_two_decimals(estimate.value)}{mark}\n[{low}, {high}]"
    if estimate.low > 0:
        return f"above {low}{mark}"
    return "unknown" if isinf(estimate.high) else f"below {high}{mark}"


def _two_decimals(value: float) -> str:
    if isinf(value):
        return "∞"
    return f"{value:.2f}" if 0 < value < 10 else f"{value:.3g}"


def estimate_in_words(estimate: Estimate) -> str:
    return estimate_lines(estimate).replace("\n", " ")


def horizon_in_words(horizon: Horizon) -> str:
    """Writes a horizon, and the count that an open end rests on: `below 1.40 (2 of 6 at level 1)`."""
    return estimate_in_words(horizon) + (f" ({horizon.edge})" if horizon.edge else "")


def with_sem(mean: Mean, form: str) -> str:
    if isnan(mean.sem):
        return number(mean.value, form)
    return f"{mean.value:{form}} ± {mean.sem:{form}}"


def p_value(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else f"{value:.0e}"
