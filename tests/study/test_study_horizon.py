"""`task: horizon`, whose cells choose their equations as they go."""

import pytest
from inspect_ai.log import headline_metric, read_eval_log_sample_summaries
from scripted_server import Fails

from inquiry_eval.analysis.horizon import fit_horizon
from inquiry_eval.lab.adaptive import AdaptiveLab
from inquiry_eval.study.cost.plan import estimate_study
from inquiry_eval.study.spec.study_file import read_study

pytestmark = pytest.mark.usefixtures("no_workers")

SMALL = {"max_episodes": 6, "batch": 2, "top_level": 4}


@pytest.fixture
def climb(server, study):
    """Writes a study of a learner that takes one call, and always gives the same answer."""
    answer = AdaptiveLab("il", **SMALL).problem_at(1).equation.text.partition("= ")[2]
    server.fault = lambda request: f"Action: finish({answer})"
    fixed = {"variables": None, "count": None, "budget": None}
    return lambda **changes: study(**{"task": "horizon", "guides": "il"} | fixed | SMALL | changes)


def played(bench):
    (log,) = bench.logs()
    return read_eval_log_sample_summaries(log)


def test_a_cell_grows_by_batches_makes_the_tasks_choices_and_shows_its_horizon(bench, server, climb):
    climb()
    assert "2/2" in bench.run("--limit", "1")
    first = bench.finished()
    output = bench.run()
    assert len(server.requests) == 6 and first < bench.finished()

    solved = {one.id: float(one.scores["solved_level"].value) for one in played(bench)}
    assert AdaptiveLab("il", **SMALL).next_problems(solved) == [] and 1 in solved.values()
    horizon = fit_horizon((one.metadata["level"], solved[one.id]) for one in played(bench))
    assert "6/6" in output and str(horizon) in output
    assert headline_metric(bench.headers()[0]).metric.value == horizon.standing
    assert "0 to run" in bench.run() and "0 to run" in bench.run("--limit", "1")


@pytest.mark.parametrize("limit", [None, 40])
def test_a_cell_that_settles_early_is_complete(bench, server, climb, limit):
    server.fault = lambda request: "Action: finish(A + 1000)"
    climb(max_episodes=60, batch=8, top_level=2, limit=limit)
    output = bench.run()
    episodes = len(played(bench))
    assert episodes < 40 and f"{episodes}/{episodes}" in output and "below" in output
    climb(max_episodes=60, batch=8, top_level=2)
    assert "0 yet to run" in bench.plan() and "0 to run" in bench.run()


def test_an_errored_episode_holds_the_cell_until_it_is_run_again(bench, server, climb):
    answer = server.fault
    server.fault = lambda request: Fails(400, "out of order") if len(server.requests) > 3 else answer(request)
    climb(max_samples=1)
    output = bench.run(status=1)
    assert (
        "3/6" in output and "3 errors" in output and "out of order" in output and "eval-retry" not in output
    )
    server.fault, kept, calls = answer, bench.finished(), len(server.requests)
    assert "6/6" in bench.run()
    assert kept < bench.finished() and len(server.requests) == calls + 3


def test_it_keeps_to_a_cap_and_to_the_bounds_of_its_plan(bench, server, climb):
    climb(max_samples=1, prices={"openai-api/test/m": {"input": 1000, "output": 0}})
    (estimate,) = estimate_study(read_study(bench.file), bench.log_dir, reply_tokens=60)
    assert "Stopped at the cap" in bench.run("--max-cost", "0.01", status=3)
    assert len(server.requests) == 1
    assert "6/6" in bench.run("--max-cost", "1000") and len(server.requests) == 6
    spent = sum(one.model_usage["openai-api/test/m"].input_tokens for one in played(bench)) / 1000
    assert estimate.cost_range[0] < spent < estimate.cost_range[1]
