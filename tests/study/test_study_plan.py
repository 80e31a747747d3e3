import json

import numpy as np
import pytest
from scipy.stats import binomtest

from inquiry_eval.study.cost.budget import Spending
from inquiry_eval.study.cost.plan import estimate_study
from inquiry_eval.study.cost.power import power, smallest_difference
from inquiry_eval.study.spec.study_file import read_study


def estimates(bench):
    return estimate_study(read_study(bench.file), bench.log_dir, reply_tokens=60)


def test_a_plan_shows_cells_bounds_cost_and_power_and_touches_nothing(bench, server):
    study = {"models": [server.entry(label="[b]m"), "vllm/x"], "guides": ["il", "gil"], "max_tokens": 200}
    bench.write(json.dumps(study | {"prices": {"openai-api/test/m": {"input": 2, "output": 10}}}))
    output = bench.plan()
    assert "4 cells, 696 episodes, 696 yet to run" in output
    assert "[b]m" in output and "no entry under `prices`: vllm/x" in output
    for case in range(3):
        usages = [one.usage["learner"][case] for one in estimates(bench)[:2]]
        assert f" ${sum(2 * u.input_tokens + 10 * u.output_tokens for u in usages) / 1e6:,.2f}" in output
    assert f"on 174 equations: {100 * smallest_difference(174):.1f} points" in output
    assert (server.requests, bench.log_dir.exists()) == ([], False)


def test_calls_follow_from_the_schedule_and_epochs_add_no_equations(bench):
    bench.write("models: inquiry/ideal\nguides: gil\nvariables: 3\nschedule: 7-3-3\nepochs: 2")
    [estimate] = estimates(bench)
    # A call for each experiment and for each Thought, one for each Hypothesis, and one to finish.
    assert [usage.calls for usage in estimate.usage["learner"][:2]] == [
        116 * (14 + 1 + 1),
        116 * (26 + 3 + 1),
    ]
    assert "on 58 equations" in bench.plan()


@pytest.mark.usefixtures("no_workers")
def test_real_runs_fall_within_the_bounds_and_then_nothing_is_left(bench):
    bench.write("models: inquiry/novice\nguides: [gil, il]\nprotocol: [text, tools]\ncount: 1")
    planned = estimates(bench)
    bench.run()
    headers = {path.parent: header for path, header in zip(bench.logs(), bench.headers(), strict=True)}
    for estimate in planned:
        used = headers[estimate.cell.folder].stats.model_usage["inquiry/novice"]
        least, _, most = estimate.usage["learner"]
        assert least.input_tokens <= used.input_tokens <= most.input_tokens
        assert least.output_tokens <= used.output_tokens <= most.output_tokens
    assert "0 yet to run" in bench.plan()


def test_repeated_input_is_priced_as_cached_except_at_the_most(bench):
    study = "models: inquiry/ideal\nguides: gil\ncount: 1\nprices: {inquiry/ideal: {input: 1, output: 0, %s}}"
    bench.write(study % "")
    [full] = estimates(bench)
    bench.write(study % "cached_input: 0")
    [cached] = estimates(bench)
    # What is left to pay for is about one reading of the last request.
    calls = cached.usage["learner"].whole_budget.calls
    assert 1 < cached.cost("learner")[1] / (full.cost("learner")[1] / calls) < 2.5
    assert cached.cost("learner")[2] == full.cost("learner")[2]


@pytest.mark.usefixtures("no_workers")
def test_finished_episodes_narrow_the_range_and_it_holds_the_real_cost(bench):
    prices = {"inquiry/novice": {"input": 1000, "output": 4000}}
    study = {
        "models": "inquiry/novice",
        "guides": "ao",
        "variables": 3,
        "count": 12,
        "budget": 3,
        "prices": prices,
    }
    bench.write(json.dumps(study))
    blind = estimates(bench)[0].cost_range
    bench.run("--limit", "6")
    spent = Spending(bench.log_dir).total()
    bench.write(json.dumps(study | {"seed": [0, 1]}))
    begun, untouched = (one.cost_range for one in estimates(bench))
    assert begun[1] / begun[0] < untouched[1] / untouched[0] < blind[1] / blind[0]
    assert f"${begun[0]:,.2f} to ${begun[1]:,.2f}" in bench.plan()
    bench.write(json.dumps(study))
    bench.run()
    assert 0.999 * begun[0] <= Spending(bench.log_dir).total() - spent <= 1.001 * begun[1]


def test_power_matches_simulated_exact_tests():
    difference = smallest_difference(174)
    shares = [(0.2 + difference) / 2, (0.2 - difference) / 2, 0.8]
    draws = np.random.default_rng(0).multinomial(174, shares, size=1000)
    found = [binomtest(int(gained), int(gained + lost)).pvalue <= 0.05 for gained, lost, _ in draws]
    assert np.mean(found) == pytest.approx(0.8, abs=0.04)


def test_known_landmarks_of_power():
    assert power(174, 0.05) == pytest.approx(0.25, abs=0.02)
    assert smallest_difference(660) == pytest.approx(0.05, abs=0.002)
    assert smallest_difference(5) is None
