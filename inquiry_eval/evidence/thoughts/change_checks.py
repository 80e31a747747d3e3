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
from inquiry_eval.equations.syntax.numbers import show
from inquiry_eval.errors import excerpt
from inquiry_eval.evidence.thoughts.change_claims import Amount, Change, Claim
from inquiry_eval.evidence.thoughts.context import Context, Finding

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


def check_change_claims(claims: Sequence[Claim], context: Context) -> list[Finding]:
    """What the observations say of each claim."""
    if not claims or not 0 < len(context.seen) <= _MOST_OBSERVATIONS:
        return []
    columns = dict(zip((*context.inputs, context.output), np.array(context.rows).T, strict=True))
    with np.errstate(all="ignore"):
        return [_check(claim, columns, context) for claim in claims]


def _check(claim: Claim, columns: dict[str, Floats], context: Context) -> Finding:
    count = len(context.seen)
    described = ~np.eye(count, dtype=bool)
    for cause in claim.causes:
        described &= _fit(cause, columns[cause.name]).possible
    if not described.any():
        # The experiment never ran. That makes a report false, and leaves a rule untested.
        if claim.is_report:
            return Finding(False, f"{_quoted(claim)}, but no two observations differ in the way that it says")
        return Finding(None)

    named = {cause.name for cause in claim.causes} | claim.also_changed
    others = [name for name in context.inputs if name not in named]
    others_moved = np.zeros((count, count), np.int8)
    for name in others:
        others_moved += columns[name][:, None] != columns[name]
    # With no cause named, any one input may be the cause.
    controlled = described & (others_moved == 0 if named else np.triu(others_moved <= 1))
    consecutive = described & np.eye(count, k=1, dtype=bool)
    # The pairs that the claim may be about.
    meant = controlled | consecutive if claim.is_report else controlled
    latest = meant.copy()
    latest[:-1, :-1] = False
    if claim.is_latest and latest.any() and not claim.effect.start:
        meant = latest

    effect = _effect_fit(claim, columns, context)
    can_be_confounded = bool(claim.causes) and len(context.inputs) > 1
    # It is confounded if only pairs in which other inputs moved too bear it out.
    confounding = (meant if meant.any() else consecutive) & ~controlled & effect.sure
    if can_be_confounded and confounding.any() and not (controlled & effect.sure).any():
        before, after = _last_pair(confounding)
        moved = [name for name in others if columns[name][before] != columns[name][after]]
        return Finding(None, f"{_quoted(claim)}, but {' and '.join(moved)} changed too", confounded=True)

    # A size picks its own pair, while a bare direction must hold for every pair that may be meant.
    borne_out = effect.sure[meant]
    was_controlled = (controlled & meant).any()
    if borne_out.any() and (claim.effect.has_size or borne_out.all()):
        return Finding(True, confounded=False if can_be_confounded else None)
    confounded = False if can_be_confounded and was_controlled else None
    # Where other inputs moved too, a rule may still be right, but a report must match some pair.
    if effect.possible[meant if was_controlled else described].any() or not (
        was_controlled or claim.is_report
    ):
        return Finding(None, confounded=confounded)
    shown = next(pairs for pairs in (meant & consecutive, meant, described) if pairs.any())
    return Finding(False, f"{_quoted(claim)}, but {_what_happened(claim, shown, context)}", confounded)


def _effect_fit(claim: Claim, columns: dict[str, Floats], context: Context) -> _Fit:
    """The pairs between which the output changed as the claim says."""
    outputs = columns[context.output]
    effect = _fit(claim.effect, outputs, context.noise, context.digits)
    if claim.effect.by and len(claim.causes) == 1 and not claim.is_report:
        # "Increasing A increases D by 2" may mean for each unit of A.
        cause = columns[claim.causes[0].name]
        slope = _near(abs(outputs - outputs[:, None]), claim.effect.by, abs(cause[:, None] - cause), 0)
        return _Fit(effect.sure, effect.possible | slope.possible)
    return effect


def _quoted(claim: Claim) -> str:
    return f'it says "{excerpt(claim.words, 100)}"'


def _last_pair(pairs: Pairs) -> tuple[int, int]:
    after, before = np.argwhere(pairs.T)[-1]
    return int(before), int(after)


def _what_happened(claim: Claim, pairs: Pairs, context: Context) -> str:
    """The change of the output in the last of the pairs, measured in the way that the claim measures it."""
    before, after = (context.seen[index].result for index in _last_pair(pairs))
    assert before is not None and after is not None  # no claim is false of an undefined value
    start, end = excerpt(show(before)), excerpt(show(after))
    if before == after:
        return f"{context.output} stayed at {start}"
    words = f"{context.output} {'rose' if after > before else 'fell'} from {start} to {end}"
    if (claim.effect.factor or claim.effect.percent) and before:
        return f"{words}, a factor of {as_float(after / before):.4g}"
    return f"{words}, by {excerpt(show(abs(after - before)))}" if claim.effect.by else words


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
    # An undefined value neither bears a claim out nor contradicts it.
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
        # "About 2" may be 2.2, but "about 0.98" is not 0.89: the digits written say how close it must be.
        place = _last_significant_place(amount)
        sure = max(sure, 0.01 * abs(value), min(place, 0.1 * abs(value)))
        possible = max(possible, sure, min(2 * place, 0.249 * abs(value)))
    error = abs(actual - value * unit)
    return _Fit(error <= sure * unit + slack, error <= possible * unit + slack)


def _last_significant_place(amount: Amount) -> float:
    """0.01 for 0.98, and 100 for 1200. A fraction is taken to be as rough as a single digit."""
    whole, point, decimals = amount.text.partition(".")
    if "/" in amount.text:
        return abs(_value(amount))
    return 10.0 ** (-len(decimals) if point else len(whole) - len(whole.rstrip("0")))


def _value(amount: Amount) -> float:
    return as_float(Fraction(amount.text))


def _rounding(values: Floats, digits: int) -> Floats:
    """Half a unit in the last digit shown."""
    unit: Floats = 10.0 ** (np.floor(np.log10(abs(values))) + 1 - digits)
    return unit / 2
