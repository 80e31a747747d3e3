"""What is peculiar to each provider, through Inspect's own code for it and a mock of its server."""

import pytest
from inspect_ai.model import ModelAPI, ModelOutput, ModelUsage, get_model, modelapi
from provider_mocks import Anthropic, Gemini, Mistral, Ollama, OpenAICompatible, tokens_in
from scripted_server import Fails, Raw, Says, completion
from serving import (
    IDEAL,
    REACT,
    assert_not_scored,
    at_calls,
    clean,
    from_call,
    play,
    record_in,
    rejections,
    result,
    run,
    warnings_in,
)


def calls_in(log):
    return [event for event in log.samples[0].events if event.event == "model"]


def with_reasoning(request):
    says = IDEAL(request)
    says.reasoning = "Let me think about this. " * 10
    return says


@pytest.mark.parametrize(
    ("script", "player"),
    [
        (IDEAL, {"protocol": "text"}),
        (IDEAL, {"protocol": "single_prompt"}),
        (with_reasoning, {"protocol": "tools"}),
        (IDEAL, {"solver": REACT}),
    ],
    ids=["text", "single_prompt", "tools with reasoning", "react"],
)
def test_ollama_dropping_the_rules_from_a_full_context_is_an_error(tmp_path, script, player):
    with Ollama(script) as server:
        assert result(play(tmp_path, server.model(), **player)) == clean()
        sizes = [tokens_in([one["messages"], one.get("tools")]) for one in server.requests]
        for context in (sizes[0] - 50, sizes[3]):
            server.context = context
            assert_not_scored(play(tmp_path, server.model(), **player), "OLLAMA_CONTEXT_LENGTH")


def test_ollama_is_noticed_behind_another_providers_name_too(tmp_path):
    with Ollama() as server:
        play(tmp_path, server.model())
        server.context = tokens_in(server.requests[3]["messages"])
        assert_not_scored(play(tmp_path, server.model("openai-api/local/model")), "drops part")


def only_uncached(request):
    return tokens_in([message["content"] for message in request["messages"][-2:]])


def through_a_router(request):
    is_another_template = len(request["messages"]) % 4 == 3
    return tokens_in(request["messages"]) - (100 if is_another_template else 0)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("ollama/model", only_uncached),
        ("openrouter/maker/model", through_a_router),
        ("openai-api/local/model", lambda request: 1000),
    ],
    ids=["only what was not cached", "templates that differ", "a placeholder"],
)
def test_a_count_that_fails_to_grow_for_another_reason_is_no_error(tmp_path, name, count):
    def script(request):
        body = completion(IDEAL(request), request)
        body["usage"]["prompt_tokens"] = count(request)
        return Raw(body)

    with OpenAICompatible(script) as server:
        assert result(play(tmp_path, server.model(name))) == clean()


def test_a_template_that_leaves_out_earlier_reasoning_drops_nothing(tmp_path):
    replies = at_calls({3: "I have no call to make."}, with_reasoning)

    def script(request):
        says = replies(request)
        body = completion(Says(says) if isinstance(says, str) else says, request)
        messages = request["messages"]
        last_user = max(place for place, one in enumerate(messages) if one["role"] == "user")
        earlier = [one | {"reasoning_content": ""} for one in messages[:last_user]]
        body["usage"]["prompt_tokens"] = tokens_in([earlier, messages[last_user:]])
        return Raw(body)

    with Ollama(script) as server:
        log = play(tmp_path, server.model(), "tools")
    counts = [call.output.usage.input_tokens for call in calls_in(log)]
    assert record_in(log).outcome == "correct" and counts != sorted(counts)


def test_mistral_decodes_greedily_once_top_p_is_one(tmp_path):
    with Mistral() as server:
        log = play(tmp_path, server.model())
    assert result(log) == clean() and record_in(log).decoding["temperature"] == 0
    settings = [request["completion_args"] for request in server.requests[1:]]
    assert {(one["temperature"], one["top_p"]) for one in settings} == {(0, 1)}


def test_a_reply_that_mistral_cuts_off_is_not_taken_for_a_whole_one(tmp_path):
    whole = "Hypothesis: D = A*B + 1000".rjust(122)
    with Mistral(at_calls({5: whole})) as server:
        log = play(tmp_path, server.model(), max_tokens=30)
    assert record_in(log).cut_off == 1 and rejections(log) == ["it was cut off for length; be brief"]


def test_reasoning_that_counts_beyond_max_tokens_is_no_cut(tmp_path):
    def script(request):
        body = completion(IDEAL(request), request)
        body["usage"] |= {"completion_tokens": 900, "completion_tokens_details": {"reasoning_tokens": 880}}
        return Raw(body)

    assert record_in(run(tmp_path, script, max_tokens=100)[0]).cut_off == 0


@pytest.mark.parametrize(
    "wording",
    [
        "Input length (5000 tokens) exceeds the maximum allowed length (4090 tokens).",
        "The input (5000 tokens) is longer than the model's context length (4096 tokens).",
    ],
    ids=["allowed length", "context length"],
)
def test_sglangs_full_context(tmp_path, wording):
    refusal = Raw({"object": "error", "message": wording, "type": "BadRequestError", "code": 400}, 400)
    with OpenAICompatible(from_call(3, refusal)) as server:
        record = record_in(play(tmp_path, server.model(f"sglang/model-{server.server_port}")))
    assert (record.end, len(record.observations)) == ("context", 1)


@pytest.mark.parametrize(
    ("mock", "wording"),
    [
        (Anthropic, "prompt is too long: 200100 tokens > 200000 maximum"),
        (Gemini, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        (Mistral, "Prompt contains 9 tokens, too large for model with 8 maximum context length"),
    ],
    ids=["anthropic", "gemini", "mistral"],
)
def test_a_hosted_providers_full_context(tmp_path, mock, wording):
    with mock(from_call(3, Fails(400, wording))) as server:
        assert record_in(play(tmp_path, server.model())).end == "context"


@modelapi(name="like_hf")
class LikeHuggingFace(ModelAPI):
    """Inspect's hf provider without torch: `do_sample` is true by default, and there is no stop reason."""

    def __init__(self, model_name, base_url, api_key, config):
        super().__init__(model_name, base_url, api_key, [], config)
        self.do_sample, self.generated_with = True, []

    def max_tokens(self):
        return 2048

    async def generate(self, input, tools, tool_choice, config):
        if self.do_sample and config.temperature == 0:
            raise ValueError(
                "`temperature` (=0.0) has to be a strictly positive float, otherwise your next token scores "
                "will be invalid. If you're looking for greedy decoding strategies, set `do_sample=False`."
            )
        self.generated_with.append((self.do_sample, config.temperature))
        says = IDEAL({"messages": [{"role": one.role, "content": one.text} for one in input]})
        output = ModelOutput.from_content(self.model_name, says.text, stop_reason="unknown")
        output.usage = ModelUsage(input_tokens=len(input), output_tokens=9, total_tokens=len(input) + 9)
        return output


def test_hf_is_greedy_with_our_defaults_and_still_samples_when_asked_to(tmp_path):
    model = get_model("like_hf/model", memoize=False)
    assert record_in(play(tmp_path, model, guide="polling")).outcome == "correct"
    assert model.api.generated_with[:4] == [(False, 0), (True, 0.9), (True, 0.9), (False, 0)]
    model.api.generated_with.clear()
    assert result(play(tmp_path, model, temperature=0.7)) == clean()
    assert set(model.api.generated_with) == {(True, 0.7)}


def test_a_request_has_no_timeout_but_that_of_the_providers_client(tmp_path):
    log, _ = run(tmp_path, IDEAL)
    timeouts = {(call.config.attempt_timeout, call.config.timeout) for call in calls_in(log)}
    assert timeouts == {(None, None)}


def test_a_max_tokens_that_we_did_not_set_is_recorded_and_named(tmp_path):
    with OpenAICompatible(from_call(2, Says("<think>Well", finish_reason="length"))) as server:
        log = play(tmp_path, server.model("together/maker/model"), guide="il")
    assert record_in(log).decoding["max_tokens"] == server.requests[0]["max_tokens"] == 2048
    assert any("it is 2,048" in warning for warning in warnings_in(log))


@pytest.mark.parametrize(
    ("mock", "name", "arguments", "temperature"),
    [
        (Anthropic, None, {}, None),
        (OpenAICompatible, "openai/o3", {"responses_api": False}, None),
        (Gemini, None, {}, 0),
    ],
    ids=["anthropic", "openai reasoning", "gemini"],
)
def test_the_record_has_the_temperature_that_reached_the_server(tmp_path, mock, name, arguments, temperature):
    with mock() as server:
        log = play(tmp_path, server.model(name, **arguments), temperature=0)
    request = server.requests[0]
    assert request.get("generationConfig", request).get("temperature") == temperature
    assert result(log) == clean() and record_in(log).decoding["temperature"] == temperature
