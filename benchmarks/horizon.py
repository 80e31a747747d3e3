"""By simulation: how often the horizon's interval covers the truth, and what the adaptive rule saves."""

import math
from collections.abc import Callable
from itertools import cycle, islice
from statistics import fmean, median

import numpy as np

from inquiry_eval.analysis.horizon import Horizon, LevelResult, fit_horizon
from inquiry_eval.analysis.staircase import Staircase

HORIZONS = (2, 3, 5, 10, 20, 40)
SLOPES = (1, 2, 4)
SLIPS = (0, 0.2, 0.3)
EVEN_GRID = (1, 2, 4, 8, 16, 32, 64)
LEVEL_ONE_SIZE = 15

Learner = Callable[[list[int]], list[LevelResult]]


def simulated(horizon: float, slope: float, seed: int, slips: float = 0) -> Learner:
    """A learner whose log odds of solving fall by `slope` when the level doubles, and who then fails a share
    `slips` of what it could solve. It solves half at the level `horizon`.
    """
    random = np.random.default_rng([seed, round(100 * horizon), round(100 * slope), round(100 * slips)])

    def play(levels: list[int]) -> list[LevelResult]:
        chances = (1 - slips) / (1 + (1 - 2 * slips) * np.exp(slope * np.log2(np.array(levels) / horizon)))
        return list(zip(levels, (random.random(len(levels)) < chances).tolist(), strict=True))

    return play


def adaptive(play: Learner, staircase: Staircase) -> Horizon:
    outcomes: list[LevelResult] = []
    while levels := staircase.next_levels(outcomes, LEVEL_ONE_SIZE):
        outcomes += play(levels)
    return fit_horizon(outcomes)


def on_even_grid(play: Learner, episodes: int) -> Horizon:
    return fit_horizon(play(list(islice(cycle(EVEN_GRID), episodes))))


def coverage(slope: float, slips: float, runs: int) -> tuple[float, float]:
    """Over `runs` adaptive runs at each horizon: the shares that cover it, and are flagged as misfits."""
    covered, flagged = [], []
    for horizon in HORIZONS:
        play = simulated(horizon, slope, 0, slips)
        for _ in range(runs):
            found = adaptive(play, Staircase())
            covered.append(found.low <= horizon <= found.high)
            flagged.append(not found.fits)
    return fmean(covered), fmean(flagged)


def _width(found: list[Horizon]) -> float:
    """The median width of the intervals, in doublings. An open lower end counts as level 1."""
    return median(math.log2(one.high / max(one.low, 1)) for one in found)


def _episodes_ratio(horizon: float, slope: float, runs: int) -> float:
    """96 adaptive episodes, over the episodes that an even grid needs for the same median width."""
    play, episodes = simulated(horizon, slope, 1), 96
    wanted = _width([adaptive(play, Staircase(precision=0, max_episodes=episodes)) for _ in range(runs)])
    needed = episodes
    while _width([on_even_grid(play, needed) for _ in range(runs)]) > wanted:
        needed += 2 * len(EVEN_GRID)
    return episodes / needed


def measure(runs: int = 150) -> dict[str, float]:
    figures, flagged = {}, []
    for slips in SLIPS:
        covered, misfits = zip(*(coverage(slope, slips, runs) for slope in SLOPES), strict=True)
        figures |= {
            f"least_coverage_slips_{slips}": min(covered),
            f"most_coverage_slips_{slips}": max(covered),
        }
        flagged += misfits
    figures["most_flagged"] = max(flagged)
    for slope in SLOPES:
        ratios = [_episodes_ratio(horizon, slope, runs // 3) for horizon in HORIZONS]
        figures[f"episodes_ratio_slope_{slope}"] = median(ratios)
    return figures
