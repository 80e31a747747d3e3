import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.horizon import EVEN_GRID, adaptive, coverage, on_even_grid, simulated
from inquiry_eval import InquiryError
from inquiry_eval.analysis.horizon import by_equation, equal_horizons_p, fit_horizon, horizon_ratio
from inquiry_eval.analysis.staircase import Staircase


def counted(solved, of=10):
    return [(level, index < count) for level, count in solved.items() for index in range(of)]


NOTHING, EVERYTHING = counted({1: 0, 2: 0}), counted({8: 10, 16: 10})


def test_with_much_data_it_is_near_the_usual_logistic_fit():
    outcomes = simulated(6, 2, seed=0)(list(EVEN_GRID) * 400)
    x, y = np.log2([level for level, _ in outcomes]), np.array([solved for _, solved in outcomes])

    def loss(line):
        chances = expit(line[0] + line[1] * x)
        return -np.log(np.where(y, chances, 1 - chances)).sum()

    intercept, slope = minimize(loss, [0, 0]).x
    found = fit_horizon(outcomes)
    assert found.value == pytest.approx(2 ** (-intercept / slope), rel=0.05)
    assert found.slope == pytest.approx(-slope, rel=0.2)
    assert found.low < 6 < found.high < 1.2 * found.low
    assert found.curve([found.value, 2 * found.value]) == pytest.approx([0.5, expit(-found.slope)], rel=0.02)


def test_a_clean_step_lies_between_its_levels():
    found = fit_horizon(counted({2: 10, 4: 10, 8: 0, 16: 0}))
    assert found.value == pytest.approx(math.sqrt(32), rel=0.05)
    assert 4 < found.low < found.value < found.high < 8
    assert str(found) == f"{found.value:.3g} ({found.low:.3g} to {found.high:.3g})"


def test_a_clean_sweep_gives_only_a_bound():
    nothing, everything = fit_horizon(NOTHING), fit_horizon(EVERYTHING)
    assert (nothing.value, nothing.low, nothing.curve([1])) == (None, 0, None)
    assert (everything.value, everything.high) == (None, math.inf)
    assert str(nothing) == "below 1; 0 of 10 at level 1"
    assert str(everything) == "above 16; 10 of 10 at level 16"


def test_a_horizon_beyond_the_levels_tried_is_a_bound_and_a_count():
    below, above = fit_horizon(counted({1: 2, 2: 0, 3: 0}, of=6)), fit_horizon(counted({2: 10, 4: 8}))
    assert (below.value, below.low, str(below.edge)) == (None, 0, "2 of 6 at level 1") and 1 < below.high < 2
    assert (above.value, above.high, str(above.edge)) == (None, math.inf, "8 of 10 at level 4")
    assert 2 < above.low <= 4


def test_the_standing_rises_with_every_equation_solved_from_the_easiest_up():
    levels = sorted([1, 2, 4, 8] * 4)
    runs = [[(level, at < solved) for at, level in enumerate(levels)] for solved in range(len(levels) + 1)]
    standings = [fit_horizon(run).standing for run in runs]
    assert standings == sorted(standings) and standings[:2] == [0, 0.25] and standings[-1] == 8


@pytest.mark.parametrize("seed", range(4))
def test_one_more_solved_equation_never_lowers_the_standing(seed):
    random, rises = np.random.default_rng(seed), 0
    for _ in range(15):
        levels = random.choice(random.choice(range(1, 65 >> seed), 5), random.integers(2, 40)).tolist()
        run = simulated(random.choice(levels), random.choice([0, 1, 4]), seed, random.choice([0, 0.3]))(
            levels
        )
        before = fit_horizon(run).standing
        for at in {level: at for at, (level, solved) in enumerate(run) if not solved}.values():
            after = fit_horizon([*run[:at], (run[at][0], random.choice([0.5, 1])), *run[at + 1 :]]).standing
            assert after >= before, (run, at)
            rises += after > before
    assert rises > 15


def test_only_a_curve_that_does_not_fit_is_flagged():
    assert fit_horizon(counted({1: 8, 2: 7, 4: 8, 8: 5, 16: 0})).fits
    assert str(fit_horizon(counted({1: 10, 2: 10, 4: 1, 8: 10, 16: 9, 32: 0}))).endswith("a poor fit")


def test_the_p_of_a_ratio_agrees_with_its_interval():
    play, verdicts = simulated(6, 2, seed=4), []
    for first, second in (
        (on_even_grid(play, 70), on_even_grid(simulated(3, 2, seed), 70)) for seed in range(20)
    ):
        ratio = horizon_ratio(first, second)
        verdicts.append((equal_horizons_p(first, second) < 0.05, not ratio.low <= 1 <= ratio.high))
    assert set(verdicts) == {(True, True), (False, False)}
    assert equal_horizons_p(fit_horizon(NOTHING), fit_horizon(counted({1: 3, 2: 0}))) == 1


def test_one_episode_bounds_almost_nothing():
    assert fit_horizon([(8, 1)]).low < 2 and fit_horizon([(8, 0)]).high > 32


def test_epochs_count_as_one_equation():
    halves = fit_horizon(by_equation((key, 4, solved) for key in range(10) for solved in (0, 1)))
    assert halves == fit_horizon(counted({4: 5}))
    assert (halves.value, halves.equations) == (pytest.approx(4), 10)


def test_no_outcomes_are_refused():
    with pytest.raises(InquiryError, match="at least one"):
        fit_horizon([])


def test_the_ratio_of_two_horizons():
    low, high = fit_horizon(counted({1: 9, 2: 5, 4: 1})), fit_horizon(counted({4: 9, 8: 5, 16: 1}))
    ratio, inverse = horizon_ratio(high, low), horizon_ratio(low, high)
    assert ratio.value == pytest.approx(4)
    assert high.low / low.high < ratio.low < high.low / low.value
    assert (inverse.low, inverse.high) == pytest.approx((1 / ratio.high, 1 / ratio.low))


def test_a_ratio_with_a_bound_is_a_bound():
    nothing, everything = fit_horizon(NOTHING), fit_horizon(EVERYTHING)
    middle = fit_horizon(counted({2: 9, 4: 5, 8: 1}))
    for first, second in ((middle, nothing), (everything, middle), (everything, nothing)):
        above, below = horizon_ratio(first, second), horizon_ratio(second, first)
        assert (above.value, above.high, below.value, below.low) == (None, math.inf, None, 0)
        assert above.low == pytest.approx(1 / below.high) and above.low > 2
    assert str(horizon_ratio(nothing, nothing)) == str(horizon_ratio(everything, everything)) == "unknown"


def test_a_ratio_claims_no_more_than_the_bound_that_it_rests_on():
    known = fit_horizon(counted({4: 900, 8: 500, 16: 100}, of=1000))
    nothing, everything = fit_horizon(NOTHING), fit_horizon(EVERYTHING)
    assert 1 / 8 <= horizon_ratio(nothing, known).high < 1.3 / 8
    assert 16 / 8 >= horizon_ratio(everything, known).low > 12 / 8


@pytest.mark.slow
def test_the_ratios_interval_covers():
    first, second = simulated(12, 2, seed=1), simulated(4, 2, seed=1)
    ratios = [horizon_ratio(on_even_grid(first, 70), on_even_grid(second, 70)) for _ in range(400)]
    assert 0.92 <= np.mean([ratio.low <= 3 <= ratio.high for ratio in ratios]) <= 0.985


@pytest.mark.parametrize("slips", [0, 0.3])
def test_the_adaptive_interval_covers_even_if_the_learner_slips(slips):
    covered, flagged = coverage(slope=4, slips=slips, runs=25)
    assert 0.9 <= covered < 1 and flagged < 0.03


def test_it_asks_no_equation_of_level_one_twice():
    played = []
    while levels := Staircase().next_levels(played, level_one_size=6):
        played += [(level, level == 1 and len(played) % 16 == 0) for level in levels]
    assert [level for level, _ in played].count(1) == 6 and len(played) <= 32


def test_a_learner_that_solves_nothing_is_soon_recognised():
    found = adaptive(lambda levels: [(level, 0) for level in levels], Staircase())
    assert found.equations <= 30 and found.high == 1


def test_a_learner_that_solves_everything_reaches_the_top():
    found = adaptive(lambda levels: [(level, 1) for level in levels], Staircase())
    assert found.equations <= 48 and found.low == 64


def test_it_stops_at_the_precision_or_at_the_cap():
    play = simulated(10, 2, seed=2)
    found = adaptive(play, Staircase(precision=0.3, max_episodes=1000))
    assert found.high / found.low <= 1.3**2 and found.equations < 150
    assert adaptive(play, Staircase(precision=0.01, max_episodes=21)).equations == 21


def test_the_order_of_outcomes_changes_no_choice():
    outcomes = simulated(5, 2, seed=3)([1, 2, 3, 4, 6, 8] * 3)
    assert Staircase().next_levels(outcomes, 15) == Staircase().next_levels(outcomes[::-1], 15) != []
