"""A run that limits or format failures decide ends with a warning, and no other run does."""

import asyncio

import pytest
from inspect_ai.scorer import SampleScore, Score
from playing import metrics
from scripted_server import Says
from serving import IDEAL, REACT, at_calls, from_call, run

from inquiry_eval.analysis.obstacles import deciding_limit
from inquiry_eval.inspect_ext.scoring.run_warnings import RunWarnings

CUT_OFF = from_call(2, Says("<think>Well", finish_reason="length"))
WRONG = "Action: finish(D = A + 12345)"


@pytest.mark.parametrize(
    ("script", "solver"),
    [
        (lambda request: "I would rather not.", None),
        (from_call(2, "Action: finish(D = the product of two of them)"), None),
        (lambda request: "Action: set(A=1, B=1, C=1)", REACT),
    ],
    ids=["no step", "unreadable answer", "an agent that calls nothing"],
)
def test_a_run_that_format_failures_decide(tmp_path, caplog, script, solver):
    log, _ = run(tmp_path, script, guide="il", solver=solver)
    assert "1 of 1 episodes failed because the replies could not be used" in caplog.text
    assert log.results.early_stopping.metadata == {"format_failures": 1, "limited": 0}


@pytest.mark.parametrize(
    ("script", "solver", "accuracy"),
    [
        (at_calls({1: "Hm.", 2: ""}), None, 1),
        (at_calls({1: "Hm.", 2: IDEAL}, WRONG), None, 0),
        (from_call(2, "I give up."), REACT, 0),
    ],
    ids=["corrected", "wrong after a slip", "an agent that gives up"],
)
def test_a_run_that_inquiry_decides(tmp_path, caplog, script, solver, accuracy):
    log, _ = run(tmp_path, script, guide="il", solver=solver)
    assert metrics(log)["accuracy"] == accuracy and "episodes" not in caplog.text
    assert log.results.early_stopping.metadata == {"format_failures": 0, "limited": 0}


@pytest.mark.parametrize(
    ("script", "options", "limit"),
    [
        (CUT_OFF, {}, "cut_off"),
        (CUT_OFF, {"solver": REACT}, "cut_off"),
        (lambda request: "Action: set(A=1, B=1, C=1)", {"message_limit": 4}, "message"),
    ],
    ids=["cut off", "an agent cut off", "one of Inspect's limits"],
)
def test_a_run_that_a_limit_decides(tmp_path, caplog, script, options, limit):
    log, _ = run(tmp_path, script, guide="il", **options)
    assert f"1 of 1 episodes were cut short by a limit ({limit}: 1)" in caplog.text
    assert metrics(log)["limited"] == 1 and "could not be used" not in caplog.text


@pytest.mark.parametrize(
    ("graded", "limit"),
    [
        ({"outcome": "missing", "end": "context"}, "context"),
        ({"outcome": "incorrect", "end": "finished", "closed_by": "call_limit"}, "calls"),
        ({"outcome": "incorrect", "end": "finished", "closed_by": "format", "cut_off": 3}, "cut_off"),
        ({"outcome": "correct", "end": "finished", "closed_by": "call_limit"}, None),
        ({"outcome": "incorrect", "end": "finished", "closed_by": "budget", "cut_off": 1}, None),
    ],
)
def test_which_limit_decided_an_episode(graded, limit):
    assert deciding_limit(graded) == limit


def end_of_run(planned, episodes):
    async def play():
        warnings = RunWarnings()
        await warnings.start_task(None, range(planned), 1)
        for number, graded in enumerate(episodes):
            score = SampleScore(score=Score(value="I", metadata=graded))
            await warnings.complete_sample(number, 1, {"exact_match": score})
        return await warnings.complete_task()

    return asyncio.run(play())


def test_one_spoiled_episode_in_many_is_counted_with_no_warning(caplog):
    episodes = [{"outcome": "unreadable"}] + [{"outcome": "incorrect"}] * 10
    assert end_of_run(11, episodes)["format_failures"] == 1 and not caplog.text


def test_episodes_with_no_score_leave_a_range_open(caplog):
    end_of_run(4, [{"outcome": "correct"}, {"outcome": "incorrect"}])
    assert "2 of 4 episodes have no score, so the share solved lies between 0.250 and 0.750" in caplog.text
