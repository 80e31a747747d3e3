"""Real HTTP, against a scripted server on loopback that misbehaves as real ones do."""

import itertools
import json
import socket
import threading
from types import SimpleNamespace

import inspect_ai
import pytest
from playing import PROTOCOLS, evaluate, metrics, served
from scripted_server import DROP, Fails, Says, ScriptedServer, as_learner

from inquiry_eval import Thought, Unusable, Verdict, episode_record

IDEAL = as_learner()
SHORT = {"schedule": "2", "variables": 3}
every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def run(folder, script, protocol="text", task="gil", provider="vllm", **options):
    with ScriptedServer(script) as server:
        log = evaluate(
            folder, task, served(server, provider), SHORT | {"protocol": protocol}, **{"limit": 1} | options
        )
    return log, server.requests


def at_calls(answers, otherwise=IDEAL):
    """A script that gives these answers to the calls with these numbers."""
    numbers = itertools.count(1)

    def script(request):
        answer = answers.get(next(numbers), otherwise)
        return answer(request) if callable(answer) else answer

    return script


def scores(log):
    return [
        (episode_record(sample), repr({k: s.value for k, s in sample.scores.items()}))
        for sample in log.samples
    ]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return scores(evaluate(tmp_path_factory.mktemp("clean"), args=SHORT, limit=1))


@every_protocol
@pytest.mark.parametrize("provider", ["vllm", "openai"])
def test_a_clean_run(tmp_path, clean, provider, protocol):
    log, requests = run(tmp_path, IDEAL, protocol, provider=provider)
    assert scores(log) == clean
    assert all(request["temperature"] == 0 and "max_tokens" not in request for request in requests)
    assert all(("tools" in request) == (protocol == "tools") for request in requests)
    # No system role, and strict alternation, which some chat templates demand.
    for request in requests:
        roles = [message["role"] for message in request["messages"]]
        assert set(roles[::2]) <= {"user", "tool"} and set(roles[1::2]) <= {"assistant"} and len(roles) % 2
    if protocol != "single_prompt":
        for earlier, later in itertools.pairwise(requests):
            assert json.dumps(later["messages"]).startswith(json.dumps(earlier["messages"])[:-1])
            assert later.get("tools") == earlier.get("tools")


@every_protocol
def test_passing_faults_leave_the_scores_as_they_were(tmp_path, clean, protocol):
    released = threading.Event()

    def hang(request):
        released.wait(30)
        return DROP

    faults = {2: Fails(429), 4: Fails(500), 6: DROP, 8: hang}
    log, requests = run(tmp_path, at_calls(faults), protocol, attempt_timeout=3)
    released.set()
    assert scores(log) == clean and len(requests) == clean[0][0].calls + len(faults)


@every_protocol
def test_a_dead_server_is_an_error_and_can_be_retried(tmp_path, clean, protocol):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    dead = SimpleNamespace(server_port=port, url=f"http://127.0.0.1:{port}/v1")
    log = evaluate(tmp_path, "gil", served(dead), SHORT | {"protocol": protocol}, limit=1)
    assert log.status == "error" and "Connection" in log.error.message and not log.samples[0].scores
    with ScriptedServer(port=port):
        (retried,) = inspect_ai.eval_retry(log.location, log_dir=str(tmp_path))
    assert scores(retried) == clean


@pytest.mark.parametrize(
    "fault", [Fails(401, "Incorrect API key"), Fails(503, "Overloaded")], ids=["key", "outage"]
)
def test_a_lasting_fault_ends_the_run_with_its_cause_and_no_score(tmp_path, fault):
    log, requests = run(
        tmp_path, at_calls({1: IDEAL}, fault), **({"max_retries": 0} if fault.status > 500 else {})
    )
    assert log.status == "error" and fault.message in log.error.message + log.error.traceback
    (sample,) = log.samples
    assert not sample.scores and len(requests) < 25
    assert (episode_record(sample).end, len(episode_record(sample).observations)) == ("error", 1)


FULL = [
    "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens.",
    "The decoder prompt (length 5000) is longer than the maximum model length of 4096.",
]


def assert_kept(log, end, reason):
    (sample,) = log.samples
    assert log.status == "success" and metrics(log)["missing"] == 1
    assert (episode_record(sample).end, sample.scores["diagnosis"].metadata["reason"]) == (end, reason)
    assert (
        sample.scores["behaviour"].value["experiments"] >= 1
        and sample.scores["behaviour"].value["random"] == 1
    )


@every_protocol
@pytest.mark.parametrize("wording", FULL, ids=["context length", "model length"])
def test_a_full_context_keeps_the_steps_so_far(tmp_path, protocol, wording):
    log, _ = run(tmp_path, at_calls({2: Fails(400, wording)}), protocol)
    assert_kept(log, "context", "limit")
    assert not any(isinstance(step, Thought) for step in episode_record(log.samples[0]).steps)


def test_a_context_too_small_for_any_prompt_is_an_error_and_no_score(tmp_path):
    log, _ = run(tmp_path, lambda request: Fails(400, FULL[0]))
    assert log.status == "error" and "--max-model-len" in log.error.message


@every_protocol
@pytest.mark.parametrize(
    ("reply", "end"),
    [(Says(""), "format"), (Says("Action: finish(D = A", finish_reason="length"), "cut_off")],
)
def test_empty_and_cut_off_replies(tmp_path, protocol, reply, end):
    log, _ = run(tmp_path, at_calls({1: IDEAL}, reply), protocol, "il")
    assert_kept(log, end, end)
    warnings = [event.message.message for event in log.samples[0].events if event.event == "logger"]
    assert sum("Raise --max-tokens" in warning for warning in warnings) == (end == "cut_off")


@every_protocol
@pytest.mark.parametrize("limit", [{"token_limit": 1000}, {"message_limit": 5}, {"time_limit": 3}], ids=str)
def test_a_limit_keeps_the_steps_so_far(tmp_path, protocol, limit):
    if protocol == "single_prompt" and "message_limit" in limit:
        limit = {"turn_limit": 2}  # there is only ever one message
    released = threading.Event()
    log, _ = run(tmp_path, at_calls({5: lambda request: released.wait(30) and DROP}), protocol, **limit)
    released.set()
    assert_kept(log, "limit", "limit")
    assert log.samples[0].limit.type in next(iter(limit))


DRAFT = "Maybe\nAction: set(A=9)\nObservation: D = 9\nNo."


def reasoning(style):
    def script(request):
        says = IDEAL(request)
        if style == "separate":
            says.reasoning = DRAFT
        else:
            says.text = {"tagged": "<think>", "lone": ""}[style] + DRAFT + "</think>" + says.text
        return says

    return script


@every_protocol
@pytest.mark.parametrize("style", ["separate", "tagged", "lone"])
def test_a_reasoning_model_is_never_cut_short(tmp_path, clean, protocol, style):
    log, requests = run(tmp_path, reasoning(style), protocol)
    assert scores(log) == clean
    assert not any(request.get("stop") or "Maybe" in json.dumps(request) for request in requests)


@pytest.mark.parametrize("style", ["separate", "tagged"])
def test_a_model_that_starts_to_reason_late_is_asked_again_without_stop_strings(tmp_path, clean, style):
    log, requests = run(tmp_path, at_calls({1: IDEAL, 2: IDEAL}, reasoning(style)))
    assert scores(log) == clean
    assert [bool(request.get("stop")) for request in requests] == [False, True, True] + [False] * 4


@pytest.mark.parametrize(
    "reply",
    [Says("", reasoning=DRAFT), Says("<think>" + DRAFT), Says(DRAFT, finish_reason="length")],
    ids=["all", "open", "cut"],
)
def test_a_reply_that_is_all_reasoning_takes_no_action(tmp_path, reply):
    log, _ = run(tmp_path, at_calls({3: reply}, reasoning("lone")))
    record = episode_record(log.samples[0])
    assert record.outcome == "correct" and sum(isinstance(step, Unusable) for step in record.steps) == 1
    assert all(seen.values["A"] != 9 for seen in record.observations)


@pytest.mark.parametrize("provider", ["vllm", "openai"])
@pytest.mark.parametrize("settings", [["temperature"], ["stop"], ["temperature", "stop"]], ids=str)
def test_a_refused_setting_is_left_out(tmp_path, provider, settings):
    def script(request):
        refused = next((name for name in settings if name in request), None)
        return (
            Fails(400, f"Unsupported parameter: '{refused}' is not supported with this model.")
            if refused
            else IDEAL(request)
        )

    log, requests = run(tmp_path, script, provider=provider, limit=3, max_tokens=777)
    assert metrics(log)["accuracy"] == 1 and len(requests) <= 18 + 3 * len(settings)
    assert all(request.get("max_tokens", request.get("max_completion_tokens")) == 777 for request in requests)
    assert ("temperature" in requests[-1]) == ("temperature" not in settings)


def test_the_users_own_settings_win(tmp_path):
    _, requests = run(tmp_path, IDEAL, temperature=0.7, stop_seqs=["END"])
    assert {(request["temperature"], *request["stop"]) for request in requests} == {(0.7, "END")}


def test_bad_tool_calls_are_corrected(tmp_path):
    faults = {
        1: Says(calls=[("set", '{"A": 1,')]),
        2: Says(calls=[("launch", "{}")]),
        3: Says(
            calls=[
                ("set", '{"A": 2, "B": 3, "C": 5}'),
                ("set", '{"A": 9}'),
                ("finish", '{"equation": "D = 1"}'),
            ]
        ),
        5: Says("I would like to set A."),
    }
    log, requests = run(tmp_path, at_calls(faults), "tools")
    record = episode_record(log.samples[0])
    assert record.outcome == "correct" and sum(isinstance(step, Unusable) for step in record.steps) == 3
    sent = requests[-1]["messages"]
    asked = [call["id"] for message in sent for call in message.get("tool_calls") or []]
    assert asked == [message["tool_call_id"] for message in sent if message["role"] == "tool"]


def test_a_server_without_tool_support_says_what_to_do(tmp_path):
    refusal = Fails(
        400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    )
    log, _ = run(tmp_path, lambda request: refusal, "tools")
    assert (
        log.status == "error"
        and "protocol=text" in log.error.message
        and "--tool-call-parser" in log.error.message
    )


@every_protocol
@pytest.mark.parametrize("task", ["gil", "il_ver"])
def test_a_model_that_repeats_itself_and_writes_our_part_gains_nothing(tmp_path, protocol, task):
    reply = "Hypothesis: D = A\nVerdict: that is the hidden equation.\nObservation: {A: 1, D: 777}"
    log, requests = run(tmp_path, lambda request: reply, protocol, task)
    record = episode_record(log.samples[0])
    assert record.outcome == "missing" and not record.observations and len(requests) <= 12
    assert not any(isinstance(step, Verdict) and step.correct for step in record.steps)
    assert "777" not in json.dumps(requests[-1]["messages"])
