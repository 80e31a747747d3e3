from itertools import count
from math import log2

import pytest
from playing import policy_of

from inquiry_eval import Env, Lab

ONES, PRIMES = "Action: set(A=1, B=1, C=1)", "Action: set(A=11, B=23, C=47)"


def rewards(replies, guide="il", seed=0, **arguments):
    env = Env(guide, **{"reward": "information", "variables": 3} | arguments)
    env.reset(seed=seed)
    earned = []
    for reply in replies:
        _, reward, terminated, truncated, info = env.step(reply)
        earned.append(reward)
        if terminated or truncated:
            break
    return earned, info


def test_an_experiment_earns_its_share_of_the_familys_bits():
    (first, second, last), info = rewards([ONES, PRIMES, "Action: finish(1)"])

    def at_ones(text):
        episode = Lab("ao", variables=3).conversation(next(one for one in problems if one.key == text))
        episode.reply(ONES)
        return episode.episode.record.observations[0].result

    problems = Lab(variables=3).problems
    results = [at_ones(problem.key) for problem in problems]
    left = results.count(at_ones(info["equation"]))
    assert first == pytest.approx(log2(58 / left) / log2(58)) and 0 < first < 1
    assert (first + second, last) == (pytest.approx(1), 0)


def test_solving_adds_one():
    env, policy = Env("gil", reward="information", variables=4), policy_of("ideal")
    (messages, _), total, terminated = env.reset(seed=5), 0, False
    while not terminated:
        messages, reward, terminated, _, _ = env.step(policy(messages))
        total += reward
    assert total == pytest.approx(2)


@pytest.mark.parametrize("noise", [0, 0.2])
def test_repeating_a_point_earns_nothing(noise):
    first, *again = rewards([ONES, ONES, "Action: set(A=1.0)", "Action: set(B=2/2)"], noise=noise)[0]
    assert first > 0 and again == [0, 0, 0]


@pytest.mark.parametrize("reward", ["solved", "information"])
@pytest.mark.parametrize("stalling", ["Thought: Let me think.", "", "Action: calculate(1 + 1)"])
def test_stalling_earns_nothing(reward, stalling):
    earned, info = rewards([stalling] * 1000, reward=reward, calculator=True)
    assert info["outcome"] == "missing" and not any(earned)


def test_guessing_earns_nothing_for_its_verdicts():
    guesses = [f"Hypothesis: {problem.key}" for problem in Lab(variables=3).problems]
    earned, _ = rewards(guesses, "il_ver", verdicts=58)
    assert len(earned) == 58 and not any(earned)


def test_experiments_that_the_guide_chose_earn_nothing():
    assert not any(rewards((f"Thought: I see {number}." for number in count()), "aot_control")[0])


def test_prediction_pays_for_the_final_answer_alone():
    ladder = {"reward": "prediction", "equations": "ladder", "levels": 2, "variables": None}
    truth = rewards(["Action: finish(1)"], **ladder)[1]["equation"].partition("=")[2]
    for factor, expected in [("1", 1), ("1.005", 1), ("1.02", 0)]:
        replies = ["Action: set(A=2, B=3)", f"Hypothesis: {truth}", f"Action: finish({factor}*({truth}))"]
        assert rewards(replies, **ladder)[0] == [0, 0, expected]
