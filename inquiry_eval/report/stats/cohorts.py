"""Intervals and a test for a cohort, whose people are a sample just as its equations are.

docs/serve.md gives the method, and benchmarks/cohorts.py simulates it.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from inquiry_eval.report.stats.statistics import (
    ALPHA,
    Interval,
    clustered_variance,
    degrees_of_freedom,
    numbered,
    proportion,
    wilson,
)


class Spread(NamedTuple):
    """The variance of a mean, and its degrees of freedom."""

    variance: float
    freedom: float

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.freedom, 1 - ALPHA / 2))

    @property
    def margin(self) -> float:
        """Half the width of a 95% interval."""
        return self.quantile * sqrt(self.variance)


def between_people(correct: ArrayLike, equations: ArrayLike, players: ArrayLike) -> Spread | None:
    """What the choice of people adds to the variance of an accuracy. None if there are not two people.

    Each argument has an entry for each episode. The accuracy is a mean over equations, so an episode weighs
    less where more people played its equation.
    """
    values, equation, person = np.asarray(correct, float), numbered(equations), numbered(players)
    if not person.any():
        return None
    attempts = np.bincount(equation)[equation]
    weights = 1 / attempts / (equation.max() + 1)
    accuracy = weights @ values
    parts, shares = weights * (values - accuracy), np.bincount(person, weights)
    by_person = (np.bincount(person, parts) ** 2 / (1 - shares)).sum()
    # Where one person alone played an equation, the variance between equations holds that episode already.
    counted = (parts**2 / attempts).sum()
    least = 1 / len(values) ** 2  # as if one episode had gone the other way
    people = float(1 / (shares**2).sum())
    # A few able people look alike, which hides how much others differ. So imagine one more, who solves half.
    imagined = ((accuracy - 0.5) / (people + 1)) ** 2
    return Spread(float(max(least, by_person - counted) + imagined), max(1.0, people - 1))


def cohort_proportion(shares: ArrayLike, clusters: ArrayLike, people: Spread | None) -> Interval:
    """As `proportion`, at the effective sample size that the equations and any people leave together."""
    if people is None:
        return proportion(shares, clusters)
    share, spread = float(np.asarray(shares).mean()), _total(shares, clusters, [people])
    if spread is None:
        return Interval(share, 0.0, 1.0)
    # If all episodes or none were solved, nothing shows how alike they are, so the fewer of the two counts.
    size = share * (1 - share) / spread.variance or min(np.size(shares), people.freedom + 1)
    return wilson(share, size, spread.quantile)


def cohort_difference(
    changes: ArrayLike, clusters: ArrayLike, people: Sequence[Spread]
) -> tuple[Interval, float]:
    """The mean of paired changes with its interval, and its two-sided p-value, by Welch's t-test."""
    # A model has few attempts at an equation, so it gets the imagined gain and loss of `difference`.
    imagined = 2 / (np.size(changes) + 2) ** 2 if len(people) == 1 else 0.0
    change, spread = float(np.asarray(changes).mean()), _total(changes, clusters, people, imagined)
    if spread is None:
        return Interval(change, -1.0, 1.0), 1.0
    p_value = 2 * float(stdtr(spread.freedom, -abs(change) / sqrt(spread.variance)))
    return Interval(change, max(-1.0, change - spread.margin), min(1.0, change + spread.margin)), p_value


def _total(
    values: ArrayLike, clusters: ArrayLike, people: Sequence[Spread], imagined: float = 0.0
) -> Spread | None:
    """Adds the variance between structures, with Satterthwaite's freedom. None for one structure."""
    groups = numbered(clusters)
    if not groups.any():
        return None
    parts = [
        Spread(clustered_variance(np.asarray(values, float), groups) + imagined, degrees_of_freedom(groups)),
        *people,
    ]
    variance = sum(one.variance for one in parts)
    return Spread(variance, variance**2 / sum(one.variance**2 / one.freedom for one in parts))
