"""Counts, layouts and information, against brute force."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import log2
from random import Random

import numpy as np
import pytest

from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.numbers import rounded
from inquiry_eval.regimes.boxes import GRID, Grid, box_at, halves, overlap, stretched
from inquiry_eval.regimes.candidates import RegimeCandidates, point_at
from inquiry_eval.regimes.counting import count_layouts
from inquiry_eval.regimes.drawing import draw
from inquiry_eval.regimes.information import Forecast
from inquiry_eval.regimes.laws import LAWS, values_of
from inquiry_eval.regimes.layouts import Layouts


def every_layout(held, grid):
    """Tries every cut in every order, and keeps each result once."""

    @cache
    def fill(room):
        inside = [box for box in held if overlap(box, room)]
        if not inside or any(overlap(box, room) != box for box in inside):
            return set()
        if len(inside) == 1:
            return {frozenset([room])}
        return {
            one | other
            for axis, (low, high) in enumerate(room)
            for value in range(low + grid.least_width - 1, high - grid.least_width + 1)
            for one, other in product(*map(fill, halves(room, axis, value)))
        }

    return {
        tuple(next(box for box in boxes if overlap(box, own)) for own in held) for boxes in fill(grid.box)
    }


def result_at(laws, layout, spot):
    law = next(law for law, box in zip(laws, layout, strict=True) if overlap(box, box_at(spot)))
    return rounded(evaluate(LAWS[law], point_at(spot)))


def explored(world, spots):
    seen = [(point_at(spot), result_at(world.laws, world.layout, spot)) for spot in (*world.spots, *spots)]
    left = RegimeCandidates.opened(seen[: len(world.laws)])
    for point, result in seen[len(world.laws) :]:
        left = left.after(point, result)
    return left


@pytest.mark.parametrize("grid", [Grid(4, 1), Grid(6, 2), Grid(9, 3)])
def test_counts_and_layouts_are_those_of_brute_force(grid):
    random, counts = Random(grid.side), []
    for _ in range(20):
        spots = [[random.randint(1, grid.side) for _ in "ABC"] for _ in range(random.randint(2, 6))]
        nearby = ([min(grid.side, at + (random.random() < 0.2)) for at in spot] for spot in spots)
        held = tuple(map(stretched, map(box_at, spots), nearby))
        expected = every_layout(held, grid)
        assert count_layouts(held, grid) == len(expected)
        assert sorted(Layouts(held, grid=grid).find(10**6)) == sorted(expected)
        counts.append(len(expected))
    assert min(counts) == 0
    assert max(counts) > 50


@pytest.mark.parametrize("values", [([1, 5], [2, 5], [2, 6]), ([1, 3, 6], [1, 4, 6], [3])])
def test_cuts_that_cross_count_once(values):
    held, grid = tuple(map(box_at, product(*values))), Grid(6, 2)
    assert count_layouts(held, grid) == len(every_layout(held, grid)) > 0


def test_no_two_laws_agree_on_a_boundary_so_layouts_are_different_functions():
    patch = np.arange(2, 5), np.arange(7, 10)
    for axis in range(3):
        inputs = np.ix_(*patch[:axis], np.arange(2, 101), *patch[axis:])
        values = np.moveaxis(values_of(range(len(LAWS)), inputs), 1 + axis, 1).reshape(len(LAWS), 99, -1)
        assert not any((one == other).all(axis=1).any() for one, other in combinations(values, 2))


def test_observations_that_several_laws_explain_are_counted_exactly():
    spots, doubtful = [(n, n, n) for n in (10, 30, 50, 70, 90)] + [(1, 1, 60), (40, 1, 1), (1, 1, 1)], 0
    for key in range(4):
        world = draw(2, key)
        left = explored(world, spots)
        fitting = explored(world, []).layouts(10**6)
        for spot in spots:
            results = [rounded(evaluate(LAWS[law], point_at(spot))) for law in world.laws]
            seen = result_at(world.laws, world.layout, spot)
            fitting = [
                layout
                for layout in fitting
                if any(
                    result == seen and overlap(box, box_at(spot))
                    for result, box in zip(results, layout, strict=True)
                )
            ]
        assert left.count == len(fitting)
        assert sorted(left.layouts(10**6)) == sorted(fitting)
        doubtful += len(left.doubtful)
    assert doubtful > 3


def test_a_result_that_no_law_gives_leaves_nothing():
    assert explored(draw(2, 0), []).after(point_at((5, 6, 7)), Fraction(12345)).count == 0


def test_information_is_the_entropy_of_the_output():
    random = Random(1)
    world = draw(3, 2)
    left = explored(world, [tuple(random.randint(1, 100) for _ in "ABC") for _ in range(20)])
    layouts = left.layouts(10**6)[:150]
    forecast = Forecast(left.laws, layouts)
    everywhere = forecast.everywhere()
    spots = [forecast.good_spot(), *((n, n, n) for n in range(1, 100, 9))]
    for spot, bits in zip(spots, forecast.information(spots), strict=True):
        outcomes = Counter(result_at(left.laws, layout, spot) for layout in layouts).values()
        assert bits == pytest.approx(sum(n / len(layouts) * log2(len(layouts) / n) for n in outcomes))
        assert everywhere[tuple(at - 1 for at in spot)] == pytest.approx(bits)
    assert forecast.information(spots)[0] > 0.8 * everywhere.max() > 0


@pytest.mark.parametrize("level", [1, 5, 32])
def test_a_drawn_world_keeps_to_the_rules(level):
    for key in range(2):
        world = draw(level, key)
        widths = np.diff(world.layout)[..., 0] + 1
        assert widths.prod(axis=1).sum() == GRID.side**3
        assert widths.min() >= 5
        assert not any(overlap(*pair) for pair in combinations(world.layout, 2))
        assert len(set(world.laws)) == level + 1
        for law, box, spot in zip(world.laws, world.layout, world.spots, strict=True):
            assert overlap(box, box_at(spot))
            shown = [rounded(evaluate(one, point_at(spot))) for one in LAWS]
            assert shown.count(shown[law]) == 1
