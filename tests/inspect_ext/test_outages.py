"""An outage is never a wrong answer: it is outlasted, or the episode is an error with no score."""

import socket
import threading
import time
from types import SimpleNamespace

import inspect_ai
import pytest
from inspect_ai.model import get_model
from playing import metrics, served
from provider_mocks import Anthropic, Gemini, OpenAICompatible
from scripted_server import DROP, Fails, Raw, Says, ScriptedServer, completion
from serving import (
    IDEAL,
    REACT,
    assert_not_scored,
    at_calls,
    clean,
    every_protocol,
    from_call,
    ours_and_react,
    play,
    record_in,
    rejections,
    result,
    run,
)

from inquiry_eval import episode_record
from inquiry_eval.inspect_ext.scoring.scorers import all_scorers
from inquiry_eval.inspect_ext.servers import caller

# Inspect keeps the raw response of a sample's first five calls only.
early_and_late = pytest.mark.parametrize("call", [1, 6], ids=["early", "late"])


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(caller, "_FIRST_WAIT_SECONDS", 0)


@pytest.fixture
def hang():
    """An answer that does not come until the test is over."""
    released = threading.Event()
    yield lambda request: released.wait(30) and DROP
    released.set()


def half_a_reply(reason):
    """It looks whole, and would be a wrong step whatever was asked for."""

    def answer(request):
        says = Says("Thought: So\nHypothesis: D = A\nAction: set(A=1)\nAction: finish(D = A)")
        if request.get("tools"):
            says = Says(calls=[("set", '{"A": 1, "B": 1, "C": 1}'), ("finish", '{"equation": "D = A"}')])
        body = completion(says, request)
        body["choices"][0]["finish_reason"] = reason
        return Raw(body)

    return answer


def with_choices(choices):
    return lambda request: Raw(completion(Says(), request) | {"choices": choices})


def nothing_read(request):
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    return Raw(completion(Says(), request) | {"usage": usage})


def inside_a_200(code, message="Provider returned error"):
    """An error as OpenRouter sends it once the response has begun."""
    return Raw({"error": {"code": code, "message": message}})


FAULTS = {
    "abort": half_a_reply("abort"),
    "error": half_a_reply("error"),
    "insufficient_system_resource": half_a_reply("insufficient_system_resource"),
    "a reason that nobody has listed": half_a_reply("network_error"),
    "content filter": half_a_reply("content_filter"),
    "no choices": with_choices([]),
    "null choices": with_choices(None),
    "null message": with_choices([{"index": 0, "message": None, "finish_reason": "error"}]),
    "nothing read and nothing written": nothing_read,
    "an error in the body": inside_a_200(502),
}


def between_replies(faults):
    """A script that gives these faults, three in a row, before each of its first few good replies."""
    return at_calls({1 + place + place // 3: fault for place, fault in enumerate(faults)})


@pytest.mark.parametrize(
    ("name", "protocol"),
    [
        ("vllm", "text"),
        ("vllm", "tools"),
        ("vllm", "single_prompt"),
        ("deepseek/deepseek-chat", "tools"),
        ("openai", "text"),
    ],
)
def test_failures_that_come_as_successes_leave_the_scores_as_they_were(tmp_path, name, protocol):
    faults = [*FAULTS.values(), half_a_reply(None), half_a_reply("abort")]
    with OpenAICompatible(between_replies(faults)) as server:
        log = play(tmp_path, server.model(name) if "/" in name else served(server, name), protocol)
    assert result(log) == clean()
    assert len(server.requests) == record_in(log).calls + len(faults)


def test_openrouter_failing_in_mid_reply(tmp_path):
    faults = [FAULTS["error"], FAULTS["no choices"], inside_a_200(503), inside_a_200(524)] * 2
    with OpenAICompatible(between_replies(faults)) as server:
        assert result(play(tmp_path, server.model("openrouter/maker/model"))) == clean()


@pytest.mark.parametrize(
    ("name", "code", "requests"),
    [("openrouter/maker/model", 503, 6), ("openrouter/maker/model", 402, 1), (None, 503, 6)],
)
def test_a_lasting_error_inside_a_200_shows_its_message(tmp_path, name, code, requests):
    with OpenAICompatible(lambda request: inside_a_200(code, "Nobody is home")) as server:
        assert_not_scored(play(tmp_path, server.model(name)), "Nobody is home")
    assert len(server.requests) == requests


def test_an_empty_reply_is_the_models_own_on_a_server_that_never_counts_tokens(tmp_path):
    def uncounted(request):
        return Raw(completion(IDEAL(request), request) | {"usage": None})

    log, _ = run(tmp_path, at_calls({3: nothing_read}, uncounted))
    assert record_in(log).outcome == "correct" and len(rejections(log)) == 1


@pytest.mark.slow
@every_protocol
def test_failed_requests_leave_the_scores_as_they_were(tmp_path, protocol, hang):
    faults = {2: Fails(429), 4: Fails(500), 6: DROP, 8: hang}
    log, requests = run(tmp_path, at_calls(faults), protocol, attempt_timeout=3)
    assert result(log) == clean() and len(requests) == record_in(log).calls + len(faults)


@early_and_late
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("abort", "no usable reply in 6 tries"),
        ("null choices", "no choices"),
        ("nothing read and nothing written", "counted no tokens"),
    ],
)
def test_a_lasting_failure_that_comes_as_a_success_is_an_error(tmp_path, fault, cause, call):
    log, requests = run(tmp_path, from_call(call, FAULTS[fault]))
    assert_not_scored(log, cause)
    assert len(requests) == call + 5


@pytest.mark.parametrize("options", [{"log_model_api": False}, {"max_retries": 8}], ids=str)
def test_a_server_that_never_worked_is_not_taken_for_one_that_gives_no_reasons(tmp_path, options):
    log, _ = run(tmp_path, FAULTS["abort"], **options)
    assert_not_scored(log, "no usable reply")


def test_a_prompt_that_openai_flags_is_not_a_reply(tmp_path):
    flagged = {"message": "Invalid prompt: it was flagged.", "type": "invalid_request_error"}
    answer = Raw({"error": flagged | {"code": "invalid_prompt"}}, 400)
    log, _ = run(tmp_path, from_call(2, answer), provider="openai")
    assert_not_scored(log, "it was flagged")


@pytest.mark.parametrize("reason", [None, "eos_token"])
def test_a_server_with_no_word_or_another_word_for_a_normal_end_is_believed(tmp_path, reason):
    def script(request):
        body = completion(IDEAL(request), request)
        body["choices"][0]["finish_reason"] = reason
        return Raw(body)

    log, requests = run(tmp_path, script)
    assert result(log) == clean() and len(requests) == record_in(log).calls


def test_a_server_with_a_word_of_its_own_for_a_stop_string_is_outlasted(tmp_path):
    def script(request):
        return Says(IDEAL(request).text, finish_reason="stop_sequence" if request.get("stop") else "stop")

    assert result(run(tmp_path, script)[0]) == clean()


def test_geminis_failures_are_outlasted(tmp_path):
    wrong = "Action: set(A=1)\nAction: finish(D = A)"
    faults = [
        Says(wrong, finish_reason="OTHER"),
        Raw({"usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 9}}),
        Raw({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        Says(wrong, finish_reason="SAFETY"),
    ]
    with Gemini(between_replies(faults * 2)) as server:
        assert result(play(tmp_path, server.model())) == clean()


def test_a_call_that_gemini_itself_malforms_is_the_models_failure(tmp_path):
    malformed = Says(finish_reason="MALFORMED_FUNCTION_CALL")
    with Gemini(from_call(6, malformed)) as server:
        log = play(tmp_path, server.model(), "tools")
    assert record_in(log).end == "format" and len(rejections(log)) == 3


def test_a_lasting_refusal_stops_early_with_its_category_and_message(tmp_path):
    with Anthropic(lambda request: Says(finish_reason="refusal")) as server:
        log = play(tmp_path, server.model(), epochs=4, max_samples=1, fail_on_error=False)
    assert len(server.requests) == 3 + 1 + 1 + 1
    for sample in log.samples:
        assert sample.error.message.startswith("Refused(") and not sample.scores
        assert "category: cyber; message: This looks like an attack." in sample.error.message


@ours_and_react
def test_a_refusal_in_openais_own_field_is_not_a_reply(tmp_path, solver):
    message = {"role": "assistant", "content": None, "refusal": "I cannot help with that."}
    log, _ = run(
        tmp_path, with_choices([{"index": 0, "message": message, "finish_reason": "stop"}]), solver=solver
    )
    assert_not_scored(log, "I cannot help with that.")


def test_a_cached_failure_is_not_replayed_as_a_reply(tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path / "cache"))
    with ScriptedServer(at_calls({1: FAULTS["abort"]})) as server:
        logs = [play(tmp_path, served(server), cache=True) for _ in range(2)]
    assert [result(log) for log in logs] == [clean(), clean()]
    assert any(event.event == "model" and event.cache == "read" for event in logs[1].samples[0].events)


@pytest.mark.parametrize(
    "fault",
    [Fails(401, "Incorrect API key"), Fails(503, "Overloaded"), Fails(400, "No chat template")],
    ids=["key", "outage", "bad request"],
)
def test_a_lasting_failure_ends_the_run_with_its_cause_and_no_score(tmp_path, fault):
    log, requests = run(tmp_path, from_call(2, fault), max_retries=0)
    assert log.status == "error" and fault.message in log.error.message[:100]
    assert "Request:" not in log.error.traceback
    (sample,) = log.samples
    assert not sample.scores and len(requests) < 25
    assert (episode_record(sample).end, len(episode_record(sample).observations)) == ("error", 1)


@ours_and_react
def test_a_timeout_that_inspect_would_swallow_is_an_error(tmp_path, solver):
    def times_out(*arguments):
        raise TimeoutError

    log = play(tmp_path, get_model("mockllm/model", custom_outputs=times_out), solver=solver)
    assert_not_scored(log, "has no score")


@pytest.mark.slow
@every_protocol
def test_a_dead_server_is_an_error_and_can_be_retried(tmp_path, protocol):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    dead = SimpleNamespace(server_port=port, url=f"http://127.0.0.1:{port}/v1")
    log = play(tmp_path, served(dead), protocol, max_retries=0)
    assert_not_scored(log, "Connection")
    with ScriptedServer(port=port):
        (retried,) = inspect_ai.eval_retry(log.location, log_dir=str(tmp_path), display="log")
    assert result(retried) == clean()


def test_the_other_episodes_are_scored_and_a_retry_plays_only_the_failed_one(tmp_path):
    _, calls, _ = clean()
    outage = dict.fromkeys(range(3, 9), FAULTS["insufficient_system_resource"])
    with ScriptedServer(at_calls(outage)) as server:
        log = play(tmp_path, served(server), epochs=2, max_samples=1, continue_on_fail=True)
        assert (log.status, log.results.total_samples, log.results.completed_samples) == ("error", 2, 1)
        assert metrics(log)["accuracy"] == 1
        server.requests.clear()
        (retried,) = inspect_ai.eval_retry(log.location, log_dir=str(tmp_path), display="log")
    assert (retried.status, retried.results.completed_samples, metrics(retried)["accuracy"]) == (
        "success",
        2,
        1,
    )
    assert len(server.requests) == calls


def test_under_react_a_passing_failure_inside_a_200_is_asked_again(tmp_path):
    faults = {2: inside_a_200(503), 4: nothing_read, 5: Says("I will", finish_reason="abort")}
    log, requests = run(tmp_path, at_calls(faults), solver=REACT)
    assert record_in(log).steps == clean()[0] and len(requests) == clean()[1] + len(faults)
    assert "I will" not in str(requests[-1])


@early_and_late
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (FAULTS["abort"], "acted on a reply"),
        (Says("I will", finish_reason="abort"), "stopped when a call failed"),
        (Says("", finish_reason="content_filter"), "content filter"),
        (FAULTS["no choices"], ""),
        (nothing_read, "counted no tokens"),
    ],
    ids=["half a call", "half a text", "content filter", "no choices", "nothing read"],
)
def test_under_react_a_failure_is_an_error_and_nothing_is_taken_from_it(tmp_path, fault, cause, call):
    log, _ = run(tmp_path, from_call(call, fault), solver=REACT)
    assert_not_scored(log, cause)
    record = episode_record(log.samples[0])
    assert record.calls == call - 1 and record.answer is None


@pytest.mark.slow
@ours_and_react
@pytest.mark.parametrize("fault", ["503", "silence"])
def test_a_time_limit_that_runs_out_on_a_failing_server_is_an_error(tmp_path, solver, fault, hang):
    def overloaded(request):
        time.sleep(0.2)
        return Fails(503)

    script = from_call(3, hang if fault == "silence" else overloaded)
    log, _ = run(tmp_path, script, solver=solver, time_limit=3, max_retries=100)
    assert_not_scored(log, "time limit ran out")


@pytest.mark.slow
def test_a_time_limit_that_runs_out_between_two_tries_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(caller, "_FIRST_WAIT_SECONDS", 30)
    log, _ = run(tmp_path, from_call(2, FAULTS["abort"]), time_limit=2)
    assert_not_scored(log, "while the server was failing")


@pytest.mark.slow
@pytest.mark.parametrize("fault", [Fails(503), Says("I", finish_reason="abort")], ids=["503", "abort"])
def test_a_time_limit_that_an_earlier_outage_used_up_is_an_error(tmp_path, fault):
    def after(seconds, answer):
        def script(request):
            time.sleep(seconds)
            return answer(request)

        return script

    script = at_calls({1: after(1.5, lambda request: fault)}, after(0.5, IDEAL))
    log, _ = run(tmp_path, script, time_limit=3)
    assert_not_scored(log, "time limit ran out")


@pytest.mark.slow
def test_a_time_limit_that_runs_out_in_the_queue_for_a_silent_server_is_an_error(tmp_path, hang):
    log, _ = run(
        tmp_path, hang, epochs=2, max_samples=2, max_connections=1, time_limit=2, fail_on_error=False
    )
    assert [bool(sample.error) and not sample.scores for sample in log.samples] == [True, True]


def test_a_turn_limit_that_retries_used_up_is_an_error(tmp_path):
    log, _ = run(tmp_path, between_replies([FAULTS["abort"]] * 3), turn_limit=6)
    assert_not_scored(log, "turn limit ran out")


@ours_and_react
def test_scoring_the_log_again_does_not_make_an_outage_a_wrong_answer(tmp_path, solver):
    script = at_calls({2: Says("I", finish_reason="abort")})
    log, _ = run(tmp_path, script, solver=solver, epochs=2, max_samples=1, max_retries=0, fail_on_error=False)
    again = inspect_ai.score(log, all_scorers(), action="overwrite", model="inquiry/ideal", display="log")
    assert [bool(sample.scores) for sample in again.samples] == [False, True]
    assert metrics(again)["accuracy"] == 1


def with_tutor(folder, script, **options):
    with ScriptedServer(script) as tutor:
        return play(folder, "inquiry/ideal", guide="tutored", model_roles={"tutor": served(tutor)}, **options)


@ours_and_react
def test_a_tutors_passing_failures_are_outlasted(tmp_path, solver):
    script = at_calls({1: Says("Half", finish_reason="abort"), 3: FAULTS["no choices"]}, "Look at A.")
    record = record_in(with_tutor(tmp_path, script, solver=solver))
    advice = [step.text for step in record.steps if getattr(step, "role", None) == "tutor"]
    assert record.outcome == "correct" and advice == ["Look at A."] * 2


@ours_and_react
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (FAULTS["abort"], "no usable reply"),
        (Fails(401, "Incorrect API key"), "Incorrect API key"),
        (Fails(400, "This model's maximum context length is 9 tokens."), "The tutor failed"),
    ],
    ids=["abort", "key", "context"],
)
def test_a_tutors_lasting_failure_is_never_the_learners(tmp_path, solver, fault, cause):
    log = with_tutor(tmp_path, at_calls({1: "Look at A."}, fault), solver=solver, max_retries=0)
    assert_not_scored(log, cause)


@pytest.mark.slow
@ours_and_react
def test_a_time_limit_that_runs_out_on_a_silent_tutor_is_an_error(tmp_path, solver, hang):
    assert_not_scored(with_tutor(tmp_path, hang, solver=solver, time_limit=2), "time limit ran out")
