"""Checks a Thought's claims of change against the observations that came before it.

A claim is about pairs of observations. Every test here gives a table with a row for the observation before
the change and a column for the one after it.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.numeric.fitting import NOISE_SIGMAS
from inquiry_eval.equations.numeric.floats import Floats, as_float
from inquiry_eval.evidence.thoughts.claims import Amount, Change, Claim
from inquiry_eval.steps import Observation

Pairs = NDArray[np.bool_]

_MOST_OBSERVATIONS = 200  # the pairs grow with the square of this
_FLOAT_ERROR = 1e-12


class _Fit(NamedTuple):
    """The pairs that bear a description out, and those that at least do not contradict it."""

    sure: Pairs
    possible: Pairs

    def both(self, other: "_Fit") -> "_Fit":
        return _Fit(self.sure & other.sure, self.possible & other.possible)

    def either(self, other: "_Fit") -> "_Fit":
        return _Fit(self.sure | other.sure, self.possible | other.possible)


def check_claims(
    claims: Sequence[Claim], seen: Sequence[Observation], noise: float, digits: int | None
) -> bool | None:
    """False if any claim is false, else True if any is borne out, else None."""
    if not claims or not 0 < len(seen) <= _MOST_OBSERVATIONS:
        return None
    inputs = {name: np.array([as_float(one.values[name]) for one in seen]) for name in seen[0].values}
    outputs = np.array([as_float(one.result) for one in seen])
    with np.errstate(all="ignore"):
        verdicts = {_verdict(claim, inputs, outputs, noise, digits) for claim in claims} - {None}
    return all(verdicts) if verdicts else None


def _verdict(
    claim: Claim, inputs: dict[str, Floats], outputs: Floats, noise: float, digits: int | None
) -> bool | None:
    count = len(outputs)
    described = ~np.eye(count, dtype=bool)
    for cause in claim.causes:
        described &= _fit(cause, inputs[cause.name]).possible
    if not described.any():
        # The experiment never ran. That makes a report false, and leaves a rule untested.
        return False if claim.is_report else None

    named = {cause.name for cause in claim.causes}
    others_moved = sum(
        (values[:, None] != values for name, values in inputs.items() if name not in named),
        np.zeros((count, count), int),
    )
    # With no cause named, any one input may be the cause.
    controlled = described & (others_moved == 0 if named else np.triu(others_moved <= 1))
    candidates = controlled
    if claim.is_report:
        candidates = controlled | (described & np.eye(count, k=1, dtype=bool))

    effect = _fit(claim.effect, outputs, noise, digits)
    if claim.effect.by and len(claim.causes) == 1 and not claim.is_report:
        # "Increasing A increases D by 2" may mean for each unit of A.
        steps = abs(inputs[claim.causes[0].name][:, None] - inputs[claim.causes[0].name])
        slope = _near(abs(outputs - outputs[:, None]), claim.effect.by, steps, 0)
        effect = _Fit(effect.sure, effect.possible | slope.possible)

    latest = candidates.copy()
    latest[:-1, :-1] = False
    if claim.is_latest and latest.any() and not claim.effect.start:
        candidates = latest

    # A size picks its own pair, while a bare direction must hold for every pair that may be meant.
    borne_out = effect.sure[candidates]
    if borne_out.any() and (claim.effect.has_size or borne_out.all()):
        return True
    if (controlled & candidates).any():
        return None if effect.possible[candidates].any() else False
    # Other inputs moved too. A rule may still be right, but a report must match some pair.
    return False if claim.is_report and not effect.possible[described].any() else None


def _fit(change: Change, values: Floats, noise: float = 0.0, digits: int | None = None) -> _Fit:
    """The pairs between which a variable with these values changed as described."""
    before, after = values[:, None], values[None, :]
    gap, total = after - before, abs(before) + abs(after)
    blur = (NOISE_SIGMAS * noise + _FLOAT_ERROR) * total
    slack = blur + (_rounding(before, digits) + _rounding(after, digits) if digits else 0)

    direction = change.direction
    if change.by and change.by.text[0] in "+-" and direction != -1:
        direction = -1 if change.by.text[0] == "-" else 1
    if direction == 0:
        fit = _Fit(abs(gap) <= blur, abs(gap) <= slack)
    elif direction is None or change.factor or change.percent:
        # Doubling takes -2 to -4, so a ratio says nothing of the sign of the change.
        fit = _Fit(gap != 0, gap != 0)
    else:
        fit = _Fit(direction * gap > 0, direction * gap > -NOISE_SIGMAS * noise * total)

    if change.by:
        fit = fit.both(_near(abs(gap), change.by._replace(text=change.by.text.lstrip("+-")), 1, slack))
    if change.factor:
        # "Fell by a factor of 2" and "fell by a factor of 0.5" mean the same.
        is_inverse = direction == -1 and _value(change.factor) > 1
        top, bottom = (before, after) if is_inverse else (after, before)
        ratio_slack = slack * max(1, abs(_value(change.factor)))
        fit = fit.both(_near(top * np.sign(bottom), change.factor, abs(bottom), ratio_slack))
    if change.percent:
        moved = abs(gap) if direction is None else direction * gap
        # Below zero, a rise of 50% may be meant of the value or of its size.
        of_value = _near(moved, change.percent, abs(before) / 100, slack)
        of_size = _near(moved * np.sign(before), change.percent, abs(before) / 100, slack)
        fit = fit.both(of_value.either(of_size))
    for amount, value in ((change.start, before), (change.end, after)):
        if amount:
            fit = fit.both(_near(value, amount, 1, slack))
    # No claim is held against a value that is undefined.
    unknown = ~np.isfinite(gap)
    return _Fit(fit.sure & ~unknown, fit.possible | unknown)


def _near(actual: Floats, amount: Amount, unit: Floats | float, slack: Floats | float) -> _Fit:
    """Whether `actual` is the amount, in that unit, allowing for how the amount was written."""
    value = _value(amount)
    if "." in amount.text:
        # A decimal may be rounded or cut short at its last place.
        sure = possible = 0.999 * 10.0 ** -len(amount.text.partition(".")[2])
    elif "/" in amount.text:
        sure = possible = 0.01 * abs(value)
    else:
        # "By 12" is fair for 12.4, but "by 1" for 1.4 is neither right nor wrong.
        sure, possible = min(0.499, 0.05 * abs(value)), 0.499
    if amount.hedged:
        sure, possible = max(sure, 0.1 * abs(value)), max(possible, 0.249 * abs(value))
    error = abs(actual - value * unit)
    return _Fit(error <= sure * unit + slack, error <= possible * unit + slack)


def _value(amount: Amount) -> float:
    return as_float(Fraction(amount.text))


def _rounding(values: Floats, digits: int) -> Floats:
    """Half a unit in the last digit shown."""
    unit: Floats = 10.0 ** (np.floor(np.log10(abs(values))) + 1 - digits)
    return unit / 2
