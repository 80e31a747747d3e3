"""Draws and scores the items of `explore`, each a half-explored world of regimes.

Every observation is marked with its law, so no arithmetic is needed, and a slip in it is not taken for
poor exploring. An experiment's information is the entropy of its output, over all the layouts that fit.
"""

from dataclasses import replace
from functools import lru_cache
from itertools import count

import numpy as np

from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.profile.equation_items import observed, pool
from inquiry_eval.profile.items import Item, Order, Question, Row, Values
from inquiry_eval.regimes.boxes import GRID, INPUTS, Layout, box_at, overlap
from inquiry_eval.regimes.candidates import RegimeCandidates
from inquiry_eval.regimes.drawing import draw
from inquiry_eval.regimes.information import Forecast
from inquiry_eval.regimes.laws import LAWS
from inquiry_eval.seeding import seeded_below, shuffled

_BOUNDARIES = {"easy": 1, "hard": 2}
_ROWS = {"easy": 6, "hard": 10}
_LAYOUTS_LEFT = {"easy": range(4, 25), "hard": range(16, 400)}
_MOST_LAYOUTS = max(left.stop for left in _LAYOUTS_LEFT.values())
_LAW_NUMBERS = {plain(law): number for number, law in enumerate(LAWS)}


def explore_item(order: Order) -> Item:
    """One observation in each regime, and more at random, which leave the boundaries open by a little."""
    tries = (_question(order, attempt) for attempt in count())
    question = next(one for one in tries if len(_layouts(one)) in _LAYOUTS_LEFT[order.difficulty])
    best, most, usual = _survey(question)
    reason = f"{len(_layouts(question))} layouts fit, and the best experiment gives {most:.2f} bits."
    return Item(question, order.difficulty, best, round(usual / most, 6), reason)


def best_experiment(question: Question) -> Values:
    return _survey(question)[0]


def share_of_best(question: Question, experiment: Values, best: Values) -> float:
    """The experiment's expected information, as a share of the best one's."""
    own, most = _forecast(question).information([experiment, best])
    return round(float(own / most), 9)


def _question(order: Order, attempt: int) -> Question:
    key = (order.seed, attempt)
    world = draw(_BOUNDARIES[order.difficulty], *key)
    laws = shuffled(pool(len(INPUTS), order.split), *key, "law")
    more = range(_ROWS[order.difficulty] - len(world.spots))
    spots = [tuple(1 + seeded_below(GRID.side, *key, row, name) for name in INPUTS) for row in more]
    rows: list[Row] = []
    for spot in shuffled([*world.spots, *spots], *key, "rows"):
        regime = next(place for place, box in enumerate(world.layout) if overlap(box, box_at(spot)))
        rows.append(replace(observed(laws[regime], [spot])[0], law=regime + 1))
    return Question("explore", tuple(rows), tuple(law.text for law in laws[: len(world.layout)]))


def _laws(question: Question) -> tuple[int, ...]:
    return tuple(_LAW_NUMBERS[text.partition(" = ")[2]] for text in question.formulas)


@lru_cache(maxsize=16)
def _layouts(question: Question) -> list[Layout]:
    """Every layout that fits, unless there are more than an item may have."""
    held = []
    for law in range(1, len(question.formulas) + 1):
        columns = zip(*(row.values for row in question.rows if row.law == law), strict=True)
        held.append(tuple((min(column), max(column)) for column in columns))
    return RegimeCandidates(_laws(question), tuple(held)).layouts(_MOST_LAYOUTS)


def _forecast(question: Question) -> Forecast:
    return Forecast(_laws(question), _layouts(question))


@lru_cache(maxsize=4096)
def _survey(question: Question) -> tuple[Values, float, float]:
    """The best experiment, its bits, and the mean bits of all experiments."""
    bits = _forecast(question).everywhere()
    best = tuple(int(place) + 1 for place in np.unravel_index(bits.argmax(), bits.shape))
    return best, float(bits.max()), float(bits.mean())
