import json

import numpy as np
import pytest
from scipy.stats import binomtest

from inquiry_eval.study.plan import estimates_for
from inquiry_eval.study.power import power, smallest_difference
from inquiry_eval.study.study_file import read_study


def estimates(bench):
    return estimates_for(read_study(bench.file), bench.log_dir, reply_tokens=60)


def test_a_plan_shows_cells_bounds_cost_and_power_and_touches_nothing(bench, server):
    study = {"models": [server.entry(label="[b]m"), "vllm/x"], "guides": ["il", "gil"], "max_tokens": 200}
    bench.write(json.dumps(study | {"prices": {"openai-api/test/m": {"input": 2, "output": 10}}}))
    output = bench.plan()
    assert "4 cells, 696 episodes, 696 yet to run" in output
    assert "[b]m" in output and "no entry under `prices`: vllm/x" in output
    for case in range(3):
        usages = [one.cases[case] for one in estimates(bench)[:2]]
        assert f" {sum(2 * u.input_tokens + 10 * u.output_tokens for u in usages) / 1e6:,.2f}" in output
    assert f"on 174 equations: {100 * smallest_difference(174):.1f} points" in output
    assert (server.requests, bench.log_dir.exists()) == ([], False)


def test_calls_follow_from_the_schedule_and_epochs_add_no_equations(bench):
    bench.write("models: inquiry/ideal\nguides: gil\nvariables: 3\nschedule: 7-3-3\nepochs: 2")
    [estimate] = estimates(bench)
    # A call for each experiment and for each Thought, one for each Hypothesis, and one to finish.
    assert [usage.calls for usage in estimate.cases[:2]] == [116 * (14 + 1 + 1), 116 * (26 + 3 + 1)]
    assert "on 58 equations" in bench.plan()


@pytest.mark.usefixtures("no_workers")
def test_real_runs_fall_within_the_bounds_and_then_nothing_is_left(bench):
    bench.write("models: inquiry/novice\nguides: [gil, il]\nprotocol: [text, tools]\ncount: 1")
    planned = estimates(bench)
    bench.run()
    headers = {path.parent: header for path, header in zip(bench.logs(), bench.headers(), strict=True)}
    for estimate in planned:
        used = headers[estimate.cell.folder].stats.model_usage["inquiry/novice"]
        least, _, most = estimate.cases
        assert least.input_tokens <= used.input_tokens <= most.input_tokens
        assert least.output_tokens <= used.output_tokens <= most.output_tokens
    assert "0 yet to run" in bench.plan()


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
