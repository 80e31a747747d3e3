"""Intervals and tests. The unit is an equation, and equations of one structure form a cluster.

docs/statistics.md gives the method and its sources.
"""

from collections.abc import Sequence
from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

ALPHA = 0.05
_COUNTERWEIGHT = 2 / 3  # of a cluster of the mean size; set by simulation
_PARTS = 60  # net changes are counted in sixtieths of an equation, which is exact for up to six attempts


class Interval(NamedTuple):
    """A share, or a difference of shares, with the ends of its 95% interval."""

    value: float
    low: float
    high: float


class Mean(NamedTuple):
    value: float
    sem: float
    support: int


def proportion(shares: ArrayLike, clusters: ArrayLike) -> Interval:
    """Wilson's interval at the effective sample size. Each share is one equation's, from 0 to 1."""
    values, groups = np.asarray(shares, float), numbered(clusters)
    if not len(values):
        return Interval(nan, nan, nan)
    share, size = float(values.mean()), float(len(values))
    if groups.max() == 0:
        return Interval(share, 0.0, 1.0)
    if variance := clustered_variance(values, groups):
        size = min(size, share * (1 - share) / variance)
    return wilson(share, size, _quantile(groups))


def wilson(share: float, size: float, quantile: float) -> Interval:
    weight = quantile**2 / size
    centre = (share + weight / 2) / (1 + weight)
    half = sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return _bounded(share, centre, half, 0.0)


def difference(changes: ArrayLike, clusters: ArrayLike) -> Interval:
    """The mean of paired changes, each from -1 to 1, with its interval."""
    values, groups = np.asarray(changes, float), numbered(clusters)
    if not len(values):
        return Interval(nan, nan, nan)
    if groups.max() == 0:
        return Interval(float(values.mean()), -1.0, 1.0)
    # One imagined gain and one loss (Bonett and Price) give the interval a width when no equation changed.
    padded = np.append(values, [1, -1])
    variance = clustered_variance(padded, np.append(groups, groups.max() + np.array([1, 2])))
    return _bounded(float(values.mean()), float(padded.mean()), _quantile(groups) * sqrt(variance), -1.0)


def clustered_variance(values: NDArray[np.float64], groups: NDArray[np.intp]) -> float:
    """The variance of the mean, with Bell and McCaffrey's correction for few clusters (CR2)."""
    totals = np.bincount(groups, values - values.mean())
    return float((totals**2 / (1 - np.bincount(groups) / len(values))).sum() / len(values) ** 2)


def degrees_of_freedom(groups: NDArray[np.intp]) -> float:
    """Bell and McCaffrey's degrees of freedom: the clusters less one, or fewer if their sizes differ."""
    sizes = np.bincount(groups).astype(float)
    shared = sizes**2 / (len(groups) - sizes)
    return float(len(groups) ** 2 / ((sizes**2).sum() + shared.sum() ** 2 - (shared**2).sum()))


def sign_flip_p(changes: ArrayLike, clusters: ArrayLike) -> float:
    """The exact two-sided p-value of paired changes, each from -1 to 1.

    If two runs are alike, each cluster's net change is as likely to be a gain as a loss. So p is the share of
    all the ways to flip those signs that give a total at least as far from 0. Where each cluster is one
    equation, tried once, this is McNemar's test.
    """
    values, groups = np.asarray(changes, float), numbered(clusters)
    totals = np.bincount(groups, values)
    nets = np.rint(np.append(totals, _counterweight(values, len(totals))) * _PARTS).astype(int)
    if not nets.any():
        return 1.0
    nets //= np.gcd.reduce(nets)
    minority = min(nets[nets > 0].sum(), -nets[nets < 0].sum())
    chances = np.zeros(minority + 1)  # of each sum of the sizes that are flipped to the minority's side
    chances[0] = 1
    for size in np.abs(nets[nets != 0]):
        chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _counterweight(changes: NDArray[np.float64], clusters: int) -> float:
    """An imagined cluster's net change, against the observed direction. It is 0 if every change is whole.

    Over several attempts, many small gains can be balanced by one whole cluster lost, which a few clusters
    often do not show. Without this, benchmarks/significance.py has false findings in up to 14% of runs.
    """
    if not changes.any():
        return 0
    size = _COUNTERWEIGHT * len(changes) / clusters * (1 - np.abs(changes[changes != 0]).mean())
    return float(np.clip(-changes.sum(), -size, size))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrects p-values for their number, so that the chance of any false finding stays at `ALPHA`."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
        adjusted[place] = highest
    return adjusted


def mean_and_sem(values: ArrayLike) -> Mean:
    """The mean of the values that are not missing, with its standard error and their number."""
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    count = len(known)
    sem = float(known.std(ddof=1)) / sqrt(count) if count > 1 else nan
    return Mean(float(known.mean()) if count else nan, sem, count)


def numbered(clusters: ArrayLike) -> NDArray[np.intp]:
    return np.unique(np.asarray(clusters, str), return_inverse=True)[1]


def _quantile(groups: NDArray[np.intp]) -> float:
    return float(stdtrit(degrees_of_freedom(groups), 1 - ALPHA / 2))


def _bounded(value: float, centre: float, half: float, least: float) -> Interval:
    return Interval(value, max(least, min(value, centre - half)), min(1.0, max(value, centre + half)))
