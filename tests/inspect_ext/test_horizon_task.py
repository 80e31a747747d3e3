import os
import re
import signal
import subprocess
import sys

import inspect_ai
import pytest
from inspect_ai.log import headline_metric, list_eval_logs, read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from inquiry_eval.analysis.horizon import fit_horizon
from inquiry_eval.inspect_ext.playing.live import LiveEpisode
from inquiry_eval.lab.adaptive import AdaptiveLab
from inquiry_eval.tasks import horizon

SMALL = {"guide": "il", "max_episodes": 9, "batch": 3, "top_level": 6}


def answer(top):
    """Right up to that level, and wrong above it. It peeks, as no real learner can."""
    equation = LiveEpisode.current().chat.episode.record.equation
    said = equation.text if equation.level <= top else f"{equation.output} = 1"
    output = ModelOutput.from_content("mock", f"Action: finish({said})")
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


def solving_up_to(top, played=None, failing=()):
    def generate(input, tools, tool_choice, config):
        name = LiveEpisode.current().chat.episode.record.equation.name
        if name in failing:
            raise RuntimeError("the server is down")
        if played is not None:
            played.append(name)
        return answer(top)

    return get_model("mockllm/model", custom_outputs=generate, memoize=False)


def expected_ids(top, **arguments):
    lab, solved = AdaptiveLab(**arguments), {}
    while batch := lab.next_problems(solved):
        solved |= {problem.id: problem.equation.level <= top for problem in batch}
    return list(solved)


def ids(log):
    return sorted(sample.id for sample in log.samples)


def figures(log):
    return {name: metric.value for name, metric in headline_metric(log).score.metrics.items()}


def run(folder, model, arguments=SMALL, **options):
    (log,) = inspect_ai.eval(
        "inquiry_eval/horizon", model=model, task_args=arguments, log_dir=str(folder), **options
    )
    return log


@pytest.mark.slow
def test_the_headline_is_the_horizon_with_its_interval(tmp_path):
    log = run(tmp_path, solving_up_to(3), epochs=2)
    assert (log.status, log.eval.task) == ("success", "inquiry_eval/horizon_il")
    assert ids(log) == sorted(2 * expected_ids(3, **SMALL))
    levels = [sample.metadata["level"] for sample in log.samples if sample.epoch == 1]
    found = fit_horizon((level, level <= 3) for level in levels)
    assert headline_metric(log).name == "horizon" and 2 < found.value < 5
    interval = {"horizon": found.value, "horizon_low": found.low, "horizon_high": found.high}
    assert figures(log) == interval | {f"level_{level}": level <= 3 for level in levels}
    assert log.eval.metadata["inquiry"]["fingerprint"] == AdaptiveLab(**SMALL).fingerprint


@pytest.mark.slow
def test_a_learner_that_solves_nothing_gets_a_bound_within_30_episodes(tmp_path):
    log = run(tmp_path, solving_up_to(0), {"guide": "il"})
    assert log.status == "success" and len(log.samples) <= 30
    assert headline_metric(log).name == "standing"
    assert (figures(log)["standing"], figures(log)["horizon_below"]) == (0, 1)
    assert "horizon" not in figures(log)


@pytest.mark.slow
def test_models_that_share_a_task_each_climb_their_own_way(tmp_path):
    models = [solving_up_to(1), solving_up_to(6)]
    logs = inspect_ai.eval(horizon(**SMALL), model=models, log_dir=str(tmp_path), max_tasks=2)
    assert sorted(map(ids, logs)) == sorted(sorted(expected_ids(top, **SMALL)) for top in (1, 6))
    assert ids(logs[0]) != ids(logs[1])


def test_a_run_goes_on_past_one_error_and_gives_the_range_that_it_leaves(tmp_path, caplog):
    failing = expected_ids(3, **SMALL)[3]
    log = run(tmp_path, solving_up_to(3, failing={failing}))
    assert (log.status, len(log.samples), headline_metric(log).score.scored_samples) == ("success", 9, 8)
    assert 2 < figures(log)["horizon"] < 5
    assert re.search(
        "1 of 9 episodes have no score.*If all were wrong it would be .*; if right, ", caplog.text
    )


def test_a_horizon_that_the_context_decides_says_so(tmp_path, caplog):
    def generate(input, tools, tool_choice, config):
        output = answer(64)
        if len(input) == 1 and LiveEpisode.current().chat.episode.record.equation.level > 3:
            output.completion = output.message.content = "Thought: Hm."
        elif len(input) > 1:
            output.choices[0].stop_reason = "model_length"
        return output

    log = run(tmp_path, get_model("mockllm/model", custom_outputs=generate, memoize=False))
    assert figures(log)["horizon"] < 5 and figures(log)["without_limits"] == 6
    assert "cut short by a limit (context" in caplog.text


@pytest.mark.slow
def test_many_errors_stop_the_run_and_come_again(tmp_path):
    planned, played = expected_ids(3, **SMALL), []
    failing = set(planned[3:5])
    model, task = solving_up_to(3, played, failing), horizon(**SMALL)

    def attempt():
        options = {"retry_attempts": 1, "retry_immediate": False, "retry_wait": 0.01}
        _, (log,) = inspect_ai.eval_set(task, model=model, log_dir=str(tmp_path), **options)
        return read_eval_log(log.location)

    stopped = attempt()
    assert stopped.status == "error" and ids(stopped) == sorted(planned[:6])
    assert re.search("2 of 6 episodes have no score.*the server is down", stopped.error.message)
    assert {sample.id for sample in stopped.samples if not sample.scores} == failing

    failing.clear()
    resumed = attempt()
    assert resumed.status == "success" and ids(resumed) == sorted(played) == sorted(planned)
    assert headline_metric(resumed).score.scored_samples == len(planned)


KILLED_AT_THE_FIFTH = """
import os, signal, sys
import inspect_ai
from inspect_ai.model import get_model
from test_horizon_task import SMALL, answer, horizon

calls = []

def generate(input, tools, tool_choice, config):
    calls.append(input)
    if len(calls) == 5:
        os.kill(os.getpid(), signal.SIGKILL)
    return answer(3)

model = get_model("mockllm/model", custom_outputs=generate)
inspect_ai.eval(horizon(**SMALL), model=model, log_dir=sys.argv[1], max_samples=1, log_buffer=1)
"""


@pytest.mark.slow
def test_it_resumes_after_a_kill_with_the_same_choices(tmp_path):
    command = [sys.executable, "-c", KILLED_AT_THE_FIFTH, str(tmp_path)]
    environment = os.environ | {"PYTHONPATH": os.path.dirname(__file__)}
    assert subprocess.run(command, env=environment, check=False).returncode == -signal.SIGKILL
    (killed,) = list_eval_logs(str(tmp_path))
    kept = {sample.id: sample.uuid for sample in read_eval_log(killed).samples}
    assert len(kept) == 4

    played = []
    model = solving_up_to(3, played)
    _, (log,) = inspect_ai.eval_set(horizon(**SMALL), model=model, log_dir=str(tmp_path), retry_attempts=1)
    resumed = read_eval_log(log.location)
    assert resumed.status == "success" and ids(resumed) == sorted(expected_ids(3, **SMALL))
    assert sorted([*kept, *played]) == ids(resumed)


@pytest.mark.slow
@pytest.mark.parametrize(("options", "count"), [({"limit": 4}, 4), ({"sample_id": "ladder1-seed0-000"}, 1)])
def test_inspects_own_selection_ends_the_run(tmp_path, options, count):
    log = run(tmp_path, solving_up_to(3), **options)
    assert (log.status, len(log.samples)) == ("success", count)
