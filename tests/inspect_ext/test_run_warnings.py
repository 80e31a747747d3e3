"""A run that format failures decide ends with a warning, and no other run does."""

import pytest
from playing import metrics
from scripted_server import Says
from serving import IDEAL, REACT, at_calls, from_call, run

WRONG = "Action: finish(D = A + 12345)"


@pytest.mark.parametrize(
    ("script", "solver"),
    [
        (lambda request: "I would rather not.", None),
        (from_call(2, "Action: finish(D = the product of two of them)"), None),
        (from_call(2, Says("<think>Well", finish_reason="length")), None),
        (lambda request: "Action: set(A=1, B=1, C=1)", REACT),
        (from_call(2, Says("<think>Well", finish_reason="length")), REACT),
    ],
    ids=["no step", "unreadable answer", "cut off", "an agent that calls nothing", "an agent cut off"],
)
def test_a_run_that_format_failures_decide(tmp_path, caplog, script, solver):
    log, _ = run(tmp_path, script, guide="il", solver=solver)
    assert "1 of 1 episodes failed because the replies could not be used" in caplog.text
    assert log.results.early_stopping.metadata == {"format_failures": 1}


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
    assert metrics(log)["accuracy"] == accuracy and "could not be used" not in caplog.text
    assert log.results.early_stopping.metadata == {"format_failures": 0}


def test_one_spoiled_episode_in_many_is_counted_with_no_warning(tmp_path, caplog):
    script = at_calls(dict.fromkeys(range(1, 7), ""), WRONG)
    log, _ = run(tmp_path, script, guide="il", epochs=11, max_samples=1)
    assert log.results.early_stopping.metadata == {"format_failures": 1}
    assert "could not be used" not in caplog.text
