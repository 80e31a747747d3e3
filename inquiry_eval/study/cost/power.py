"""The smallest difference in accuracy that a paired comparison can be expected to find."""

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom

ALPHA = 0.05
POWER = 0.8
DISCORDANT = 0.2


def power(equations: int, difference: float) -> float:
    """Of the exact two-sided McNemar test, if the runs disagree on a fifth of the equations.

    A larger difference is itself the least that they can disagree on.
    """
    discordant = max(DISCORDANT, difference)
    pairs = np.arange(equations + 1)
    critical = binom.ppf(ALPHA / 2, pairs, 0.5)
    critical -= binom.cdf(critical, pairs, 0.5) > ALPHA / 2
    losing = (discordant - difference) / (2 * discordant)
    rejects = binom.cdf(critical, pairs, losing) + binom.cdf(critical, pairs, 1 - losing)
    return float(binom.pmf(pairs, equations, discordant) @ rejects)


def smallest_difference(equations: int) -> float | None:
    """None if there are too few equations to detect any."""
    if power(equations, 1) < POWER:
        return None
    return float(brentq(lambda difference: power(equations, difference) - POWER, 0, 1, xtol=1e-4))
