import copy
import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from playing import PAPER_GUIDES, policy_of

from inquiry_eval import Ask, Consult, Env, InquiryError, Thought, il

POINT = "Action: set(A=2, B=3, C=7)"


def play(env, policy, seed=0):
    """Everything that the environment gives, from the reset on."""
    given = [env.reset(seed=seed)]
    while len(given) == 1 or not any(given[-1][2:4]):
        given.append(env.step(policy(given[-1][0])))
    return given


@pytest.mark.parametrize("guide", PAPER_GUIDES)
def test_an_episode_keeps_to_gymnasiums_conventions(guide):
    (first, info), *middle, last = play(Env(guide, variables=3), policy_of("ideal"))
    assert info == {} and [message["role"] for message in first] == ["user"]
    assert all(step[1:] == (0.0, False, False, {}) for step in middle)
    assert last[1:4] == (1.0, True, False) and last[4]["outcome"] == "correct"
    assert json.loads(json.dumps(last)) == list(last)


def test_a_policy_that_never_finishes_is_truncated():
    *_, last = play(Env("il", variables=3, calculator=True), lambda messages: "Action: calculate(1 + 1)")
    assert last[1:4] == (0.0, False, True)


def test_a_seed_fixes_this_episode_and_those_after_it():
    def truths(seed):
        env, found = Env("ao"), []
        for one in (seed, None, None):
            env.reset(seed=one)
            found.append(env.step("Action: finish(1)")[4]["equation"])
        return found

    assert truths(1) == truths(1) != truths(2) and len(set(truths(1))) == 3


def equations_met(env, resets):
    for _ in range(resets):
        env.reset()
        yield env.step("Action: finish(1)")[4]["equation"]


def test_unseeded_workers_play_different_equations():
    env = Env("ao")
    assert list(equations_met(copy.deepcopy(env), 8)) != list(equations_met(env, 8))


def test_the_ladder_never_runs_out_unless_a_count_is_given():
    met = [
        set(equations_met(Env("ao", equations="ladder", levels=6, seed=0, count=count), 25))
        for count in (None, 4)
    ]
    assert list(map(len, met)) == [25, 4]


def test_nothing_before_the_end_depends_on_the_equation_but_the_observations():
    env, seen, truths = Env("il", variables=3), set(), set()
    for seed in range(20):
        seen.add(repr([env.reset(seed=seed), env.step("Hypothesis: D = A"), env.step("Action: set(Q=1)")]))
        truths.add(env.step("Action: finish(1)")[4]["equation"])
    assert len(seen) == 1 and len(truths) > 10


def test_each_observation_extends_the_last_with_the_reply_as_written():
    env = Env("il", variables=3)
    before, _ = env.reset(seed=0)
    after, *_ = env.step("hmm\n\naction:  set(A = 1.0)")
    assert after[:2] == [*before, {"role": "assistant", "content": "hmm\n\naction:  set(A = 1.0)"}]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_episode_goes_on_alone_and_alike(copied):
    env = Env("il", reward="information", variables=3, noise=0.05)
    env.reset(seed=3)
    env.step("Action: set(A=1, B=1, C=1)")
    twin, other = copied(env), copied(env)
    other.step("Action: finish(1)")
    result = twin.step(POINT)
    assert result == env.step(POINT) and result[1] > 0 and twin.reset() == env.reset()


@pytest.mark.slow
def test_another_process_can_go_on():
    env = Env("gil", variables=3)
    env.reset(seed=3)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(env.step, POINT).result() == env.step(POINT)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"reward": "informaton"}, "Did you mean 'information'"),
        ({"reward": "information", "equations": "ladder", "levels": 2}, "needs a finite family"),
        ({"reward": "prediction"}, "needs a range"),
        ({"protocol": "tools"}, "A step of Env is text"),
    ],
)
def test_a_bad_argument_names_its_cause(arguments, message):
    with pytest.raises(InquiryError, match=message):
        Env(**arguments)


def test_a_step_needs_an_episode_in_play_and_a_text():
    env = Env("ao")
    with pytest.raises(InquiryError, match="reset"):
        env.step(POINT)
    env.reset()
    with pytest.raises(InquiryError, match="as a str"):
        env.step({"role": "assistant", "content": POINT})


def debriefing(notebook):
    yield from il(notebook)
    yield Consult("How did it go?")
    yield Ask({Thought}, "What did you learn?")


def test_the_answer_ends_the_episode_with_no_debrief():
    env = Env(debriefing, variables=3)
    env.reset(seed=0)
    messages, _, terminated, *_ = pickle.loads(pickle.dumps(env)).step("Action: finish(D = A)")
    assert terminated and messages[-1]["role"] == "assistant"
