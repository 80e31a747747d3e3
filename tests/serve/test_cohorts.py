"""A cohort's figures allow for its people as well as its equations."""

import numpy as np
import pytest
from classroom import room_in
from click.testing import CliRunner
from fastapi.testclient import TestClient

from inquiry_eval.analysis.horizon import fit_horizon
from inquiry_eval.cli import main
from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.stats.cohorts import between_people, cohort_difference, cohort_proportion
from inquiry_eval.report.stats.comparison import Comparison
from inquiry_eval.report.stats.statistics import sign_flip_p
from inquiry_eval.serve.app import create_app
from inquiry_eval.serve.door import Door


def test_the_interval_covers_when_people_differ_more_than_equations():
    random, hits = np.random.default_rng(0), []
    players, equations = np.divmod(np.arange(6 * 30), 30)
    for _ in range(300):
        ease = random.normal(0, 2, 6)[players] + random.normal(0, 0.5, 30)[equations]
        correct = random.logistic(size=len(ease)) < ease
        shares, people = np.bincount(equations, correct) / 6, between_people(correct, equations, players)
        intervals = [cohort_proportion(shares, range(30), spread) for spread in (people, None)]
        hits.append([one.low <= 0.5 <= one.high for one in intervals])
    with_people, without = np.mean(hits, axis=0)
    assert 0.92 <= with_people <= 0.98 and without < 0.88


@pytest.mark.parametrize(("people", "count", "mean"), [(5, 40, 1.5), (30, 4, 0.0)])
def test_few_people_or_few_equations_seldom_differ_from_an_equal_model(people, count, mean):
    random, findings = np.random.default_rng(0), []
    players, equations = np.divmod(np.arange(people * count), count)
    truth = (random.logistic(size=10**5) < random.normal(mean, 2, 10**5)).mean()
    for _ in range(2000):
        correct = random.logistic(size=len(players)) < random.normal(mean, 2, people)[players]
        changes = (random.random(count) < truth) - np.bincount(equations, correct) / people
        _, p_value = cohort_difference(changes, range(count), [between_people(correct, equations, players)])
        findings.append(p_value < 0.05)
    assert np.mean(findings) <= 0.06


def test_a_class_that_is_far_better_than_a_model_is_a_finding():
    players, equations = np.divmod(np.arange(10 * 12), 12)
    correct, model = (players + equations) % 10 > 0, np.arange(12) < 3
    changes = np.bincount(equations, correct) / 10 - model
    gain, p_value = cohort_difference(changes, range(12), [between_people(correct, equations, players)])
    assert gain.value == pytest.approx(0.65) and gain.low > 0 and p_value < 0.01


def test_people_widen_a_horizon_and_do_not_move_it():
    outcomes = [(level, 1 / (1 + (level / 3) ** 3)) for level in range(1, 9)] * 10
    plain, wide = fit_horizon(outcomes), fit_horizon(outcomes, margin=0.2)
    assert wide.value == plain.value and wide.low < 0.8 * plain.low and wide.high > 1.2 * plain.high


def played(folder, able):
    """Logs of people who each solve all eight equations, or none."""
    room = room_in(folder, "ao", episodes=8, count=8)
    with TestClient(create_app(room, Door(), {})):
        for seat, is_able in enumerate(able):
            player = room.seat_person(str(seat), f"p{seat}")
            for problem in player.problems:
                player.take("finish", {"equation": problem.equation.text if is_able else "0"})
                if not player.is_done:
                    player.take("next_episode", {})
    (run,) = read_results(folder).conditions
    return run


def test_one_able_person_is_no_finding(tmp_path):
    first, second = played(tmp_path / "a", [False, False, False]), played(tmp_path / "b", [True, False])
    compared = Comparison(first, second)
    assert sign_flip_p([1] * 8, compared.structures) < 0.05 < 0.3 < compared.p_value
    assert second.accuracy == compared.accuracies[1] == pytest.approx((0.5, 0, 1), abs=0.01)
    assert compared.difference.low < 0 and not compared.left_out
    said = CliRunner().invoke(main, ["compare", str(tmp_path / "a"), str(tmp_path / "b")]).output
    assert "t-test by structure and person: 8 gained" in said and "(0 of 3 -> 1 of 2)" in said
