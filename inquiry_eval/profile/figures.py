"""Turns the scores of items into a figure for each skill, with its interval and its chance level."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from inquiry_eval.analysis.obstacles import deciding_limit, failed_on_format
from inquiry_eval.profile.items import DIFFICULTIES, SKILLS

_Z = NormalDist().inv_cdf(0.975)

Scored = tuple[float, Mapping[str, Any]]
"""An item's score, and what is known of it: at least its `item`, `skill`, `difficulty` and `chance`."""


class Figure(NamedTuple):
    skill: str
    difficulty: str
    """`all`, `easy` or `hard`."""
    items: int
    score: float
    low: float
    high: float
    chance: float


def figures_of(scored: Iterable[Scored]) -> list[Figure]:
    """The figures of each skill that has a score. An item's epochs are averaged first, and count as one."""
    groups: dict[tuple[str, str], dict[str, list[Scored]]] = defaultdict(lambda: defaultdict(list))
    for score, about in scored:
        for difficulty in ("all", about["difficulty"]):
            groups[about["skill"], difficulty][about["item"]].append((score, about))
    figures = []
    for key in ((skill, difficulty) for skill in SKILLS for difficulty in ("all", *DIFFICULTIES)):
        if items := groups[key].values():
            mean = fmean(fmean(score for score, _ in epochs) for epochs in items)
            chance = fmean(epochs[0][1]["chance"] for epochs in items)
            figures.append(Figure(*key, len(items), mean, *interval(mean, len(items)), chance))
    return figures


def interval(mean: float, items: int) -> tuple[float, float]:
    """Wilson's 95% interval. It covers scores between 0 and 1 too, which vary less than 0s and 1s."""
    weight = _Z**2 / items
    centre = (mean + weight / 2) / (1 + weight)
    half = math.sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
    return max(0.0, min(mean, centre - half)), min(1.0, max(mean, centre + half))


def cautions(scored: Sequence[Mapping[str, Any]], planned: int) -> Iterator[str]:
    """Says what else than skill went into the figures, given the metadata of each score."""
    if planned > len(scored):
        yield f"{planned - len(scored)} of {planned} items have no score, and are left out of the figures."
    if limited := [one for one in scored if deciding_limit(one)]:
        yield (
            f"{len(limited)} of {len(scored)} items ({_tally(one['skill'] for one in limited)}) were cut "
            f"short by a limit ({_tally(map(deciding_limit, limited))}) and score 0. Raise the limit; for "
            "cut_off it is --max-tokens."
        )
    if unusable := [one["skill"] for one in scored if failed_on_format(one)]:
        yield (
            f"{len(unusable)} of {len(scored)} items ({_tally(unusable)}) got no usable reply and score 0. "
            "Read those items; another -T protocol may help."
        )


def _tally(names: Iterable[object]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in Counter(names).most_common())
