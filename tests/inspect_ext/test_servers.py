"""Real HTTP, against a scripted server on loopback: what we send, and the ends that are the model's own."""

import itertools
import json
import time

import inspect_ai
import pytest
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from playing import metrics, served
from provider_mocks import OpenAICompatible
from scripted_server import Fails, Raw, Says, ScriptedServer, completion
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
    warnings_in,
)

from inquiry_eval import Thought, Verdict, episode_record
from inquiry_eval.inspect_ext.servers.replies import decoded


@every_protocol
@pytest.mark.parametrize("provider", ["vllm", "openai"])
def test_a_clean_run(tmp_path, provider, protocol):
    log, requests = run(tmp_path, IDEAL, protocol, provider=provider)
    assert result(log) == clean()
    assert record_in(log).decoding == {"temperature": 0, "max_tokens": None}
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


@pytest.mark.parametrize("provider", ["vllm", "openai"])
@pytest.mark.parametrize("settings", [["temperature"], ["stop"], ["temperature", "stop"]], ids=str)
def test_a_refused_setting_is_left_out(tmp_path, provider, settings):
    def script(request):
        if refused := next((name for name in settings if name in request), None):
            return Fails(400, f"Unsupported parameter: '{refused}' is not supported with this model.")
        return IDEAL(request)

    log, requests = run(tmp_path, script, provider=provider, limit=3, max_tokens=777)
    assert metrics(log)["accuracy"] == 1 and len(requests) <= 18 + 3 * len(settings)
    assert all(request.get("max_tokens", request.get("max_completion_tokens")) == 777 for request in requests)
    sent = None if "temperature" in settings else 0
    assert requests[-1].get("temperature") == sent
    assert {one.scores["exact_match"].metadata["decoding"]["temperature"] for one in log.samples} == {sent}


def test_a_refusal_that_no_setting_mends_is_an_error(tmp_path):
    log, requests = run(tmp_path, lambda request: Fails(400, "Bad temperature, or a bad stop."))
    assert_not_scored(log, "Bad temperature")
    assert len(requests) == 2


def test_the_users_own_settings_win(tmp_path):
    log, requests = run(tmp_path, IDEAL, temperature=0.7, stop_seqs=["END"], attempt_timeout=77)
    assert {(request["temperature"], *request["stop"]) for request in requests} == {(0.7, "END")}
    assert {event.config.attempt_timeout for event in log.samples[0].events if event.event == "model"} == {77}


def test_each_draw_of_a_poll_has_a_seed_of_its_own(tmp_path):
    log, requests = run(tmp_path, IDEAL, guide="polling", seed=7)
    sent = [(request["seed"], request["temperature"]) for request in requests]
    assert sent[:4] == [(7, 0), (8, 0.9), (9, 0.9), (7, 0)]
    assert record_in(log).decoding["temperature"] == 0


FULL = {
    "vLLM": "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens.",
    "vLLM's engine": "The decoder prompt (length 5000) is longer than the maximum model length of 4096.",
    "llama.cpp": "the request exceeds the available context size, try increasing it",
}


def assert_kept(log, end, reason):
    (sample,) = log.samples
    assert (record_in(log).end, sample.scores["diagnosis"].metadata["reason"]) == (end, reason)
    assert metrics(log)["missing"] == 1
    behaviour = sample.scores["behaviour"].value
    assert behaviour["experiments"] >= 1 and behaviour["random"] == 1


@pytest.mark.parametrize(
    ("protocol", "server"), [("text", "vLLM"), ("tools", "vLLM's engine"), ("single_prompt", "llama.cpp")]
)
def test_a_full_context_keeps_the_steps_so_far(tmp_path, protocol, server):
    log, _ = run(tmp_path, at_calls({2: Fails(400, FULL[server])}), protocol)
    assert_kept(log, "context", "limit")
    assert not any(isinstance(step, Thought) for step in record_in(log).steps)


@pytest.mark.parametrize("options", [{"solver": REACT}, {"guide": "polling"}], ids=["react", "poll"])
def test_a_full_context_ends_an_agent_or_a_poll_in_the_same_way(tmp_path, options):
    log, _ = run(tmp_path, at_calls({2: Fails(400, FULL["vLLM"])}), **options)
    assert_kept(log, "context", "limit")


@ours_and_react
def test_a_context_too_small_for_any_prompt_is_an_error_and_no_score(tmp_path, solver):
    log, _ = run(tmp_path, lambda request: Fails(400, FULL["vLLM"]), solver=solver)
    assert_not_scored(log, "--max-model-len")


def test_a_first_prompt_that_does_not_fit_is_an_error_even_if_other_episodes_fitted(tmp_path):
    _, calls, _ = clean()
    script = from_call(calls + 1, Fails(400, FULL["vLLM"]))
    log, _ = run(tmp_path, script, epochs=2, max_samples=1, fail_on_error=False)
    assert [bool(sample.scores) for sample in log.samples] == [True, False]


@every_protocol
@pytest.mark.parametrize(
    ("reply", "end"),
    [(Says(""), "format"), (Says("Action: finish(D = A", finish_reason="length"), "cut_off")],
)
def test_empty_and_cut_off_replies(tmp_path, protocol, reply, end):
    log, _ = run(tmp_path, from_call(2, reply), protocol, "il")
    assert_kept(log, end, end)
    assert sum("Raise --max-tokens" in warning for warning in warnings_in(log)) == (end == "cut_off")


@every_protocol
@pytest.mark.parametrize("limit", [{"token_limit": 1000}, {"message_limit": 5}], ids=str)
def test_a_limit_keeps_the_steps_so_far(tmp_path, protocol, limit):
    if protocol == "single_prompt" and "message_limit" in limit:
        limit = {"turn_limit": 2}  # there is only ever one message
    log, _ = run(tmp_path, IDEAL, protocol, **limit)
    assert_kept(log, "limit", "limit")
    assert record_in(log).limit == log.samples[0].limit.type in next(iter(limit))


@pytest.mark.slow
@pytest.mark.parametrize(
    "player",
    [{"protocol": "text"}, {"protocol": "tools"}, {"protocol": "single_prompt"}, {"solver": REACT}],
    ids=["text", "tools", "single_prompt", "react"],
)
def test_a_time_limit_on_a_slow_but_working_learner_is_scored(tmp_path, player):
    def slowly(request):
        time.sleep(1.3)
        return IDEAL(request)

    run(tmp_path, IDEAL)  # a first run spends part of its time on imports
    log, _ = run(tmp_path, slowly, time_limit=7, **player)
    assert_kept(log, "limit", "limit")
    assert record_in(log).limit == "time"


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
def test_a_reasoning_model_is_never_cut_short(tmp_path, protocol, style):
    log, requests = run(tmp_path, reasoning(style), protocol)
    assert result(log) == clean()
    assert not any(request.get("stop") for request in requests)
    assert ("Maybe" in json.dumps(requests)) == (protocol == "tools")


@pytest.mark.parametrize("style", ["separate", "tagged"])
def test_a_model_that_starts_to_reason_late_is_asked_again_without_stop_strings(tmp_path, style):
    log, requests = run(tmp_path, from_call(3, reasoning(style)))
    assert result(log) == clean()
    assert [bool(request.get("stop")) for request in requests] == [False, True, True] + [False] * 4


@pytest.mark.parametrize(
    "reply",
    [Says("", reasoning=DRAFT), Says("<think>" + DRAFT), Says(DRAFT, finish_reason="length")],
    ids=["all", "open", "cut"],
)
def test_a_reply_that_is_all_reasoning_takes_no_action(tmp_path, reply):
    log, _ = run(tmp_path, at_calls({3: reply}, reasoning("lone")))
    record = record_in(log)
    assert record.outcome == "correct" and len(rejections(log)) == 1
    assert all(seen.values["A"] != 9 for seen in record.observations)


@every_protocol
@pytest.mark.parametrize("guide", ["gil", "il_ver"])
def test_a_model_that_repeats_itself_and_writes_our_part_gains_nothing(tmp_path, protocol, guide):
    reply = "Hypothesis: D = A\nVerdict: that is the hidden equation.\nObservation: {A: 1, D: 777}"
    log, requests = run(tmp_path, lambda request: reply, protocol, guide)
    record = record_in(log)
    assert record.outcome == "missing" and not record.observations and len(requests) <= 12
    assert not any(isinstance(step, Verdict) and step.correct for step in record.steps)
    assert "777" not in json.dumps(requests[-1]["messages"])


def temperatures(requests):
    return [request.get("temperature") for request in requests]


@ours_and_react
def test_a_model_that_does_not_reason_is_greedy(tmp_path, solver):
    log, requests = run(tmp_path, IDEAL, solver=solver)
    assert set(temperatures(requests)) == {0} and record_in(log).decoding["temperature"] == 0


@ours_and_react
def test_a_model_that_is_seen_to_reason_gets_the_servers_temperature(tmp_path, solver):
    log, requests = run(tmp_path, reasoning("separate"), solver=solver, epochs=2, max_samples=1)
    assert temperatures(requests) == [0] + [None] * (len(requests) - 1)
    unset = {"temperature": None, "max_tokens": None}
    sent = [episode_record(sample).decoding for sample in log.samples]
    assert sent == [unset | {"calls_at_another_temperature": 1}, unset]


@ours_and_react
def test_a_model_that_reasons_is_greedy_if_the_user_says_so(tmp_path, solver):
    log, requests = run(tmp_path, reasoning("separate"), solver=solver, temperature=0)
    assert set(temperatures(requests)) == {0} and record_in(log).decoding["temperature"] == 0


@pytest.mark.parametrize(
    ("name", "options", "script", "first", "later"),
    [
        ("openrouter/google/gemini-3-pro-preview", {}, IDEAL, None, None),
        ("openrouter/google/gemini-2.0-flash", {}, IDEAL, 0, 0),
        ("openai-api/local/model", {"reasoning_effort": "high"}, IDEAL, None, None),
        ("openai-api/local/Qwen/Qwen3-8B", {}, reasoning("tagged"), None, None),
        ("openai-api/local/Qwen/Qwen3-8B", {}, IDEAL, None, 0),
        ("openai-api/local/Qwen/Qwen3-4B-Instruct-2507", {}, IDEAL, 0, 0),
    ],
    ids=[
        "in the database",
        "no default effort there",
        "by a setting",
        "by its name",
        "reasoning switched off",
        "one that never does",
    ],
)
def test_what_is_known_of_a_model_decides_its_first_temperature(
    tmp_path, name, options, script, first, later
):
    with OpenAICompatible(script) as server:
        log = play(tmp_path, server.model(name), **options)
    sent = temperatures(server.requests)
    assert (sent[0], set(sent[1:]), record_in(log).decoding["temperature"]) == (first, {later}, later)


def test_a_reply_that_loops_while_greedy_is_asked_for_again(tmp_path):
    def script(request):
        looping = Says(reasoning="Wait. " * 50, finish_reason="length")
        return looping if request.get("temperature") == 0 else reasoning("separate")(request)

    assert result(run(tmp_path, script)[0]) == clean()


def test_our_temperature_stays_out_of_other_evals(tmp_path):
    with ScriptedServer(lambda request: "Hello") as server:
        model = served(server)
        play(tmp_path, model)
        inspect_ai.eval(inspect_ai.Task([Sample("Hi")]), model=model, log_dir=str(tmp_path))
    assert temperatures(server.requests)[-2:] == [0, None]


@pytest.mark.parametrize(
    "options", [{}, {"solver": REACT}, {"turn_limit": 1}], ids=["ours", "react", "under a limit"]
)
def test_a_server_that_files_every_reply_as_reasoning_is_an_error(tmp_path, options):
    log, requests = run(tmp_path, lambda request: Says(reasoning="Action: set(A=1)"), **options)
    assert_not_scored(log, "--reasoning-parser")
    assert len(requests) <= 3


def test_an_agent_that_stops_in_its_reasoning_on_a_sound_server_is_scored(tmp_path):
    script = from_call(clean()[1] + 1, Says(reasoning=DRAFT))
    log, _ = run(tmp_path, script, solver=REACT, epochs=2, max_samples=1)
    assert [episode_record(sample).outcome for sample in log.samples] == ["correct", "missing"]


def as_raw_tokens(space, line_break):
    def raw(text):
        return text.replace(" ", space).replace("\n", line_break)

    def script(request):
        says = IDEAL(request)
        calls = [
            (
                name,
                json.dumps({key: raw(one) if isinstance(one, str) else one for key, one in values.items()}),
            )
            for name, values in ((name, json.loads(values)) for name, values in says.calls)
        ]
        return Says(raw(says.text), calls)

    return script


@pytest.mark.parametrize(
    ("protocol", "marks"), [("text", "ĠĊ"), ("tools", "ĠĊ"), ("single_prompt", ("▁", "<0x0A>"))]
)
def test_raw_tokens_are_decoded_and_played(tmp_path, protocol, marks):
    log, requests = run(tmp_path, as_raw_tokens(*marks), protocol)
    assert result(log) == clean() and marks[0] not in json.dumps(requests, ensure_ascii=False)
    assert sum("raw tokens" in warning for warning in warnings_in(log)) == 1


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("DĠ=ĠAĠÃĹĠBĊ", "D = A × B\n"),
        ("DĠ=ĠAĠ×ĠπĊ", "D = A × π\n"),
        ("Ġorġ says that D = A", "Ġorġ says that D = A"),
        ("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁begin｜>"),
    ],
)
def test_only_raw_tokens_are_decoded(sent, read):
    assert decoded(ModelOutput.from_content("model", sent)).completion == read


@pytest.mark.parametrize(
    "script", [as_raw_tokens(*"ĠĊ"), lambda request: "IĠwillĠsetĠA."], ids=["in a call", "in the text"]
)
def test_raw_tokens_are_an_error_under_an_agent(tmp_path, script):
    assert_not_scored(run(tmp_path, script, solver=REACT)[0], "raw tokens")


def in_parts(request):
    """A reply in the form of Mistral's reasoning models."""
    body = completion(IDEAL(request), request)
    message = body["choices"][0]["message"]
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}
    message["content"] = [thinking, {"type": "text", "text": message["content"]}]
    return Raw(body)


@ours_and_react
def test_content_that_is_a_list_of_parts_is_played(tmp_path, solver):
    log, _ = run(tmp_path, in_parts, solver=solver)
    assert record_in(log).steps == clean()[0] and log.stats.model_usage
    assert log.samples[0].output.message.content[0].reasoning


def test_a_provider_that_cannot_read_a_list_of_parts_says_so(tmp_path):
    assert_not_scored(run(tmp_path, in_parts, provider="openai")[0], "a list of parts")
