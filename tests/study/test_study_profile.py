"""`task: profile`, whose cells have items and no guide."""

import pytest
from inspect_ai.log import read_eval_log_sample_summaries

from inquiry_eval.study.cost.plan import estimate_study
from inquiry_eval.study.spec.study_file import read_study

pytestmark = pytest.mark.usefixtures("no_workers")

PROFILE = {"task": "profile", "guides": None, "variables": None, "budget": None, "skills": "explore,check"}


def test_it_stops_at_the_cap_resumes_and_keeps_to_its_plan(bench, server, study):
    study(**PROFILE, max_samples=1, prices={"openai-api/test/m": {"input": 1000, "output": 0}})
    (estimate,) = estimate_study(read_study(bench.file), bench.log_dir, reply_tokens=60)
    assert "Stopped at the cap" in bench.run("--max-cost", "0.01", status=3) and len(server.requests) == 1
    output = bench.run("--max-cost", "1000")
    assert "4/4" in output and "explore 0." in output and len(server.requests) == 4
    assert "0 to run" in bench.run()
    items = read_eval_log_sample_summaries(*bench.logs())
    spent = sum(one.model_usage["openai-api/test/m"].input_tokens for one in items) / 1000
    assert estimate.cost_range[0] < spent < estimate.cost_range[1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"guides": "gil"}, "takes no guides"),
        ({"noise": 0.1}, "noise does not apply"),
        ({"skills": "x"}, "skill"),
    ],
)
def test_what_does_not_apply_is_refused(bench, study, change, cause):
    study(**PROFILE | change)
    assert cause in bench.plan(status=1)
