"""`protocol=tools`, against servers that enforce each provider's rules for tool calls."""

import json

import pytest
from playing import cases
from provider_mocks import Anthropic, DeepSeek, Gemini, OpenAICompatible
from scripted_server import Fails, Says
from serving import (
    IDEAL,
    REACT,
    assert_not_scored,
    at_calls,
    clean,
    play,
    record_in,
    rejections,
    result,
    run,
)

from inquiry_eval import grade

MOCKS = [DeepSeek, Gemini, Anthropic, OpenAICompatible]
every_mock = pytest.mark.parametrize("mock", MOCKS, ids=lambda mock: mock.__name__)
SET = ("set", '{"A": 2, "B": 3, "C": 5}')


@every_mock
@pytest.mark.parametrize("solver", [None, REACT], ids=["ours", "react"])
def test_reasoning_and_signatures_go_back_with_each_call(tmp_path, mock, solver):
    with mock() as server:
        assert result(play(tmp_path, server.model(), "tools", solver=solver)) == clean()


@every_mock
def test_the_mocks_refuse_a_conversation_that_we_rebuilt(tmp_path, mock, monkeypatch):
    from inquiry_eval.inspect_ext.playing import solver

    monkeypatch.setattr(solver, "own_message", lambda reply, kept: solver.to_inspect(kept))
    with mock() as server:
        log = play(tmp_path, server.model(), "tools")
    assert log.status == ("success" if mock is OpenAICompatible else "error")


@every_mock
def test_every_call_gets_a_result_whatever_the_reply(tmp_path, mock):
    several = [SET, ("set", '{"A": 9}'), ("finish", '{"equation": "D = 1"}')]
    length = {Gemini: "MAX_TOKENS", Anthropic: "max_tokens"}.get(mock, "length")
    replies = {
        1: Says(calls=[("launch", "{}")]),
        2: Says(calls=[("set", '{"Z": 1}'), ("think", '{"thought": 7}')]),
        3: Says("First, three things at once.", several),
        5: Says("I would like to experiment.\nObservation: {A: 1, D: 777}"),
        6: Says(""),
        8: Says(calls=[("think", '{"thought": "It ro"}')], finish_reason=length),
    }
    with mock(at_calls(replies)) as server:
        log = play(tmp_path, server.model(), "tools")
    record = record_in(log)
    assert record.outcome == "correct" and len(rejections(log)) == 5
    assert [seen.values["A"] for seen in record.observations][:1] == [2] and len(record.observations) == 2
    assert len(server.requests) == record.calls and "777" not in json.dumps(server.requests[-1])


@pytest.mark.parametrize(
    "call",
    [("set", '{"A": 1,'), ("set", "2026-01-01"), ("set", '{"A": NaN}'), ("set", '{"\\ud800": 1}'), ("", "")],
    ids=["unclosed", "a date", "nan", "half a character", "empty"],
)
def test_a_call_with_damaged_arguments_is_corrected(tmp_path, call):
    with DeepSeek(at_calls({1: Says(calls=[call])})) as server:
        log = play(tmp_path, server.model(), "tools")
    assert record_in(log).outcome == "correct" and len(rejections(log)) == 1
    said, answer = server.requests[-1]["messages"][1:3]
    assert said["tool_calls"][0]["id"] == answer["tool_call_id"] == "id1_0"


def test_half_a_character_in_a_reply_does_not_stop_the_run(tmp_path):
    reply = Says("So \ud83d", [SET], reasoning="Well \ud83d")
    with OpenAICompatible(at_calls({1: reply})) as server:
        assert record_in(play(tmp_path, server.model(), "tools")).outcome == "correct"


def test_calls_that_servers_have_damaged_are_played(tmp_path):
    damaged = cases("damaged_tool_calls.jsonl")
    *sets, finish = sorted(damaged, key=lambda case: "finish" in case["action"])
    functions = [case["reply"]["tool_calls"][0]["function"] for case in [*sets, finish]]
    replies = [Says(calls=[(one["name"], one["arguments"])]) for one in functions]
    with OpenAICompatible(at_calls(dict(enumerate(replies, 1)))) as server:
        log = play(tmp_path, server.model(), "tools", "il")
    record = record_in(log)
    assert not rejections(log)
    assert [seen.values for seen in record.observations] == [case["action"]["set"] for case in sets]
    assert grade(record.answer, finish["action"]["finish"], "ABC", "D").value == "correct"


def test_a_strict_schema_lets_an_input_keep_its_value(tmp_path):
    replies = {1: Says(calls=[SET]), 3: Says(calls=[("set", '{"A": 7, "B": null, "C": null}')])}
    with OpenAICompatible(at_calls(replies)) as server:
        record = record_in(play(tmp_path, server.model(), "tools"))
    assert all(tool["function"]["strict"] for tool in server.requests[0]["tools"])
    assert record.observations[1].values == {"A": 7, "B": 3, "C": 5}


def test_a_call_made_with_no_tools_on_offer_does_not_go_back_unanswered(tmp_path):
    with OpenAICompatible(at_calls({1: Says(calls=[SET])})) as server:
        log = play(tmp_path, server.model(), history="verbatim")
    assert record_in(log).outcome == "correct"


def in_the_text(form):
    """A model whose calls reach us as text, as they do from a server with no parser for them."""

    def script(request):
        calls = IDEAL(request).calls
        return "\n".join(form.replace("NAME", name).replace("ARGUMENTS", values) for name, values in calls)

    return script


JSON_CALL = '<tool_call>\n{"name": "NAME", "arguments": ARGUMENTS}\n</tool_call>'


def test_a_call_left_in_the_text_as_json_is_played(tmp_path):
    log, _ = run(tmp_path, in_the_text(JSON_CALL), "tools")
    assert result(log) == clean()


UNREAD = {
    "qwen": "<tool_call>\n<function=NAME>\n<parameter=A>1</parameter>\n</function>\n</tool_call>",
    "mistral": "[TOOL_CALLS]NAME[ARGS]ARGUMENTS",
    "deepseek": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>NAME<｜tool▁sep｜>ARGUMENTS<｜tool▁call▁end｜>",
    "gpt-oss": "<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>ARGUMENTS<|call|>",
}


@pytest.mark.parametrize(
    ("form", "solver"),
    [*((form, None) for form in UNREAD.values()), (UNREAD["qwen"], REACT), (JSON_CALL, REACT)],
    ids=[*UNREAD, "react", "json under react"],
)
def test_a_call_that_nothing_reads_means_that_the_server_lacks_its_parser(tmp_path, form, solver):
    log, requests = run(tmp_path, in_the_text(form), "tools", solver=solver)
    assert_not_scored(log, "lacks the parser")
    assert len(requests) == 1


def test_one_unparsed_call_from_a_server_that_has_the_parser_is_the_models_slip(tmp_path):
    log, _ = run(tmp_path, at_calls({3: in_the_text(UNREAD["qwen"])}), "tools")
    assert record_in(log).outcome == "correct" and len(rejections(log)) == 1


def test_a_server_without_tool_support_says_what_to_do(tmp_path):
    said = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    log, _ = run(tmp_path, lambda request: Fails(400, said), "tools")
    assert_not_scored(log, "--tool-call-parser NAME, or use -T protocol=text")
