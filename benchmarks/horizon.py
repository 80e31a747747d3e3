"""By simulation: how often the horizon's interval covers the truth, and what the adaptive rule saves."""

import math
from collections.abc import Callable
from itertools import cycle, islice
from statistics import median

import numpy as np

from inquiry_eval.analysis.horizon import Horizon, LevelResult, fit_horizon
from inquiry_eval.analysis.staircase import Staircase

HORIZONS = (2, 3, 5, 10, 20, 40)
SLOPES = (1, 2, 4)
EVEN_GRID = (1, 2, 4, 8, 16, 32, 64)

Learner = Callable[[list[int]], list[LevelResult]]


def simulated(horizon: float, slope: float, seed: int) -> Learner:
    """A learner whose log odds of solving fall by `slope` when the level doubles."""
    random = np.random.default_rng([seed, round(100 * horizon), round(100 * slope)])

    def play(levels: list[int]) -> list[LevelResult]:
        chances = 1 / (1 + np.exp(slope * np.log2(np.array(levels) / horizon)))
        return list(zip(levels, (random.random(len(levels)) < chances).tolist(), strict=True))

    return play


def adaptive(play: Learner, staircase: Staircase) -> Horizon:
    outcomes: list[LevelResult] = []
    while levels := staircase.next_levels(outcomes):
        outcomes += play(levels)
    return fit_horizon(outcomes)


def on_even_grid(play: Learner, episodes: int) -> Horizon:
    return fit_horizon(play(list(islice(cycle(EVEN_GRID), episodes))))


def coverage(horizon: float, slope: float, runs: int) -> float:
    play = simulated(horizon, slope, 0)
    found = (adaptive(play, Staircase()) for _ in range(runs))
    return sum(one.low <= horizon <= one.high for one in found) / runs


def _width(found: list[Horizon]) -> float:
    return median(math.log2(one.high / one.low) if one.low else math.inf for one in found)


def _episodes_ratio(horizon: float, slope: float, runs: int) -> float:
    """96 adaptive episodes, over the episodes that an even grid needs for the same median width."""
    play, episodes = simulated(horizon, slope, 1), 96
    wanted = _width([adaptive(play, Staircase(precision=0, max_episodes=episodes)) for _ in range(runs)])
    needed = episodes
    while _width([on_even_grid(play, needed) for _ in range(runs)]) > wanted:
        needed += len(EVEN_GRID)
    return episodes / needed


def _least_ratio(horizon: float, slope: float) -> float:
    """The same ratio in the long run, for a rule that is told the horizon and plays only there."""
    distances = np.log2(np.array(EVEN_GRID) / horizon)
    chances = 1 / (1 + np.exp(slope * distances))
    design = np.stack([np.ones_like(distances), distances])
    fisher_information = design * chances * (1 - chances) @ design.T / len(EVEN_GRID)
    grid_variance, least_variance = np.linalg.inv(fisher_information)[0, 0], 1 / (0.5 * 0.5)
    return float(least_variance / grid_variance)


def measure(runs: int = 1000) -> dict[str, float]:
    cells = [(horizon, slope) for horizon in HORIZONS for slope in SLOPES]
    covered = [coverage(*cell, runs) for cell in cells]
    figures = {"least_coverage": min(covered), "most_coverage": max(covered)}
    for slope in SLOPES:
        ratios = [_episodes_ratio(horizon, slope, runs // 10) for horizon in HORIZONS]
        figures[f"episodes_ratio_slope_{slope}"] = median(ratios)
        figures[f"least_ratio_slope_{slope}"] = median(_least_ratio(horizon, slope) for horizon in HORIZONS)
    return figures
