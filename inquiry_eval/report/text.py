"""How numbers and other people's text are shown."""

from math import isnan

from inquiry_eval.report.statistics import Estimate, Mean

MISSING = "–"


def one_line(text: object) -> str:
    """Without line breaks, terminal escapes, or characters that reorder what follows."""
    spaced = " ".join(str(text).split())
    return spaced if spaced.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in spaced)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def number(value: float, form: str) -> str:
    return MISSING if isnan(value) else format(value, form)


def percent(share: float, sign: str = "") -> str:
    return number(100 * share, f"{sign}z.1f")


def interval(estimate: Estimate, sign: str = "") -> str:
    return f"[{percent(estimate.low, sign)}, {percent(estimate.high, sign)}]"


def with_interval(estimate: Estimate, mark: str = "") -> str:
    """A table's cell: the figure, and under it the interval."""
    return MISSING if isnan(estimate.value) else f"{percent(estimate.value)}{mark}\n{interval(estimate)}"


def with_sem(mean: Mean, form: str) -> str:
    return number(mean.value, form) + ("" if isnan(mean.sem) else f" ± {mean.sem:{form}}")


def p_value(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else f"{value:.0e}"
