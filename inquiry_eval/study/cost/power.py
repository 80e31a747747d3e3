"""The smallest difference in accuracy that a paired comparison can be expected to find."""

from collections.abc import Collection, Iterator

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom

ALPHA = 0.05
POWER = 0.8
DISCORDANT = 0.2


def power_notes(sizes: Collection[int]) -> Iterator[str]:
    """The lines of a plan that say what cells with those numbers of equations could show."""
    yield "Smallest difference in accuracy that two cells could show, at best:"
    for equations in sorted(sizes):
        difference = smallest_difference(equations)
        found = "none, as there are too few" if difference is None else f"{100 * difference:.1f} points"
        yield f"  on {equations:,} equation{'s' * (equations != 1)}: {found}"
    yield (
        f"That is for a paired test at {ALPHA:.0%} with {POWER:.0%} power, if the cells disagree on "
        f"{DISCORDANT:.0%} of the equations. Epochs add no equations. Equations that share a structure, and "
        "many comparisons, need a larger gap."
    )


def power(equations: int, difference: float) -> float:
    """Returns the chance that an exact two-sided McNemar test finds a true difference of that size.

    The runs are taken to disagree on a fifth of the equations, or on `difference` of them if that is more.
    """
    discordant = max(DISCORDANT, difference)
    pairs = np.arange(equations + 1)
    critical = binom.ppf(ALPHA / 2, pairs, 0.5)
    critical -= binom.cdf(critical, pairs, 0.5) > ALPHA / 2
    losing = (discordant - difference) / (2 * discordant)
    rejects = binom.cdf(critical, pairs, losing) + binom.cdf(critical, pairs, 1 - losing)
    return float(binom.pmf(pairs, equations, discordant) @ rejects)


def smallest_difference(equations: int) -> float | None:
    """Returns the difference at which the power reaches `POWER`, or None if there are too few equations."""
    if power(equations, 1) < POWER:
        return None
    return float(brentq(lambda difference: power(equations, difference) - POWER, 0, 1, xtol=1e-4))
