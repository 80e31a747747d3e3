"""By simulation: how often a cohort's intervals hold the truth, and how often equals seem to differ."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from inquiry_eval.analysis.horizon import fit_horizon
from inquiry_eval.report.stats.cohorts import between_people, cohort_difference, cohort_proportion
from inquiry_eval.report.stats.statistics import ALPHA, proportion, sign_flip_p
from inquiry_eval.serve.room import balanced_order

# People, equations in the set, and episodes for each person.
DESIGNS = ((30, 174, 4), (30, 8, 4), (30, 4, 4), (10, 12, 12), (5, 40, 40))
# In log odds: the mean, and the standard deviations of people and of equations.
POPULATIONS = tuple(product((0, 1.5), (0.0, 1.0, 2.0), (0.5, 1.5)))


def seating(people: int, count: int, episodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each episode's player and equation."""
    equations = np.concatenate([balanced_order(count, seat)[:episodes] for seat in range(people)])
    return np.repeat(np.arange(people), episodes), np.unique(equations, return_inverse=True)[1]


def played(random, players, equations, ease, people_sd):
    """Each equation's share solved by new people, and the spread that they add."""
    ability = random.normal(0, people_sd, players.max() + 1)
    correct = random.random(len(players)) < expit(ease[equations] + ability[players])
    return np.bincount(equations, correct) / np.bincount(equations), between_people(
        correct, equations, players
    )


def rates(design, population, runs: int) -> dict[str, float]:
    random, (players, equations) = np.random.default_rng(0), seating(*design)
    mean, people_sd, equation_sd = population
    truth = expit(random.normal(mean, np.hypot(people_sd, equation_sd), 10**6)).mean()
    clusters, found = np.arange(equations.max() + 1), []
    for _ in range(runs):
        ease = random.normal(mean, equation_sd, len(clusters))
        (first, spread), (second, other) = (played(random, players, equations, ease, people_sd) for _ in "ab")
        plain, plain_p = proportion(first, clusters), sign_flip_p(second - first, clusters)
        wide = cohort_proportion(first, clusters, spread)
        p = cohort_difference(second - first, clusters, [spread, other])[1]
        # A model as good as the people, which finds other equations hard and plays each once.
        model = random.random(len(clusters)) < truth
        model_p = cohort_difference(model - first, clusters, [spread])[1]
        covered = [one.low <= truth <= one.high for one in (wide, plain)]
        found.append([*covered, p < ALPHA, plain_p < ALPHA, model_p < ALPHA])
    names = (
        "coverage",
        "coverage_without_people",
        "false_findings",
        "false_findings_without_people",
        "false_findings_against_a_model",
    )
    return dict(zip(names, np.mean(found, axis=0), strict=True))


def horizon_coverage(design, people_sd: float, runs: int) -> float:
    """On levels 1 to 8, for people whose horizon as a whole is 3."""
    random, (players, equations), hits = np.random.default_rng(0), seating(*design), 0
    for _ in range(runs):
        levels = random.permutation(np.resize(np.arange(1, 9), equations.max() + 1))
        shares, spread = played(random, players, equations, 2 * np.log2(3 / levels), people_sd)
        horizon = fit_horizon(zip(levels.tolist(), shares, strict=True), spread.margin)
        hits += horizon.low <= 3 <= horizon.high
    return hits / runs


def measure(runs: int = 2000) -> dict[str, float]:
    cells = pd.DataFrame([rates(*cell, runs) for cell in product(DESIGNS, POPULATIONS)])
    worst = {name: "min" if "coverage" in name else "max" for name in cells}
    figures = {f"{end}_{name}": cells[name].agg(end) for name in cells for end in (worst[name], "mean")}
    horizons = [horizon_coverage(*cell, runs) for cell in product(DESIGNS, (1.0, 2.0))]
    return figures | {"min_horizon_coverage": min(horizons)}
