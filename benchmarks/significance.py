"""By simulation: how often a difference is called significant when there is none."""

from itertools import combinations, product
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.horizon import adaptive, simulated
from inquiry_eval import Lab
from inquiry_eval.analysis.horizon import equal_horizons_p
from inquiry_eval.analysis.staircase import Staircase
from inquiry_eval.report.stats.statistics import ALPHA, holm, sign_flip_p

ACCURACIES = (0.1, 0.3, 0.5)
EPOCHS = (1, 2, 5)
# Within a structure, for each of the two runs.
CORRELATIONS = ((0.001, 0.001), (0.3, 0.3), (0.6, 0.6), (0.3, 0.001), (0.6, 0.001))


def real_structures() -> dict[str, NDArray]:
    """Each equation's structure as a number: in all of `core`, and among its three-input equations."""
    equations = [problem.equation for problem in Lab("ao").problems]
    chosen = {"core": equations, "three": [one for one in equations if len(one.inputs) == 3]}
    return {
        name: np.unique([one.structure for one in own], return_inverse=True)[1]
        for name, own in chosen.items()
    }


def clustered_results(
    random: np.random.Generator, groups: NDArray, accuracy: float, correlation: float, epochs: int
) -> NDArray:
    """Each equation's share solved, for a learner whose chance differs from structure to structure."""
    weight = 1 / correlation - 1
    chances = random.beta(accuracy * weight, (1 - accuracy) * weight, groups.max() + 1)
    return random.binomial(epochs, chances[groups]) / epochs


def rejections(
    groups: NDArray, accuracy: float, correlations: tuple[float, float], epochs: int, runs: int
) -> float:
    """The share of pairs of equally accurate runs whose p is below `ALPHA`."""
    random, rejected = np.random.default_rng(0), 0
    for _ in range(runs):
        first, second = (clustered_results(random, groups, accuracy, one, epochs) for one in correlations)
        rejected += sign_flip_p(second - first, groups) < ALPHA
    return rejected / runs


def false_winners(slope: float, slips: float, runs: int) -> tuple[float, float]:
    """For adaptive runs of equal learners: how often two differ significantly, and any of nine guides does
    from a baseline. The sets of ten are drawn from a pool of `runs`.
    """
    play, random = simulated(5, slope, 2, slips), np.random.default_rng(0)
    pool = [adaptive(play, Staircase()) for _ in range(runs)]
    sets = (random.choice(runs, 10, replace=False) for _ in range(10 * runs))
    tests = [[equal_horizons_p(pool[first], pool[one]) for one in rest] for first, *rest in sets]
    return fmean(own[0] < ALPHA for own in tests), fmean(min(holm(own)) < ALPHA for own in tests)


def false_leaderboards(groups: NDArray, models: int, settings: int, runs: int) -> float:
    """The share of reports on equally accurate models in which any gap, in any setting, is called real."""
    random, found = np.random.default_rng(0), 0
    for _ in range(runs):
        boards = [
            [clustered_results(random, groups, 0.3, 0.3, 1) for _ in range(models)] for _ in range(settings)
        ]
        tests = [sign_flip_p(one - other, groups) for own in boards for one, other in combinations(own, 2)]
        found += min(holm(tests)) < ALPHA
    return found / runs


def measure(runs: int = 2000) -> dict[str, float]:
    figures = {}
    for name, groups in real_structures().items():
        cells = product(ACCURACIES, CORRELATIONS, EPOCHS)
        figures[name] = max(rejections(groups, *cell, runs) for cell in cells)
        boards = (false_leaderboards(groups, 5, settings, runs // settings) for settings in (1, 9))
        figures[f"five_models_{name}"] = max(boards)
    two, nine = zip(*(false_winners(*cell, runs // 5) for cell in ((1, 0), (2, 0), (4, 0.2))), strict=True)
    return figures | {"two_horizons": max(two), "best_of_nine_horizons": max(nine)}
