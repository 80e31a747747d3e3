"""Loopback servers that speak each provider's API, and refuse what its documentation says that it refuses.

They are written from the providers' documentation and the types in their SDKs. Each takes a script, as
`ScriptedServer` does, and `model()` gives Inspect's real provider, pointed at the mock with a made-up key.
"""

import base64
import hashlib
import json
from itertools import pairwise

from inspect_ai.model import get_model
from scripted_server import Raw, ScriptedServer, completion, text_of

CHARACTERS_PER_TOKEN = 4


def tokens_in(value):
    return len(json.dumps(value)) // CHARACTERS_PER_TOKEN


def signature_of(value):
    """Letters and digits only, which every variant of base64 spells alike."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def chat_message(role, text, calls=()):
    tool_calls = [{"function": {"name": name, "arguments": json.dumps(values)}} for name, values in calls]
    return {"role": role, "content": text, "tool_calls": tool_calls}


class Mock(ScriptedServer):
    name, base_path = "", "/v1"

    def model(self, name=None, **arguments):
        url = f"http://127.0.0.1:{self.server_port}{self.base_path}"
        return get_model(name or self.name, base_url=url, api_key="made-up", memoize=False, **arguments)


class OpenAICompatible(Mock):
    """Every call needs its result, straight after it. A strict schema is closed, and requires everything."""

    name = "openai-api/mock/model"

    def broken_rule(self, request):
        awaited = []
        for message in [*request["messages"], {"role": "end"}]:
            if message["role"] == "tool":
                if message["tool_call_id"] not in awaited:
                    return "Messages with role 'tool' must respond to a preceding message with 'tool_calls'."
                awaited.remove(message["tool_call_id"])
            elif awaited:
                return f"These tool_call_ids did not have response messages: {awaited}"
            else:
                awaited = [call["id"] for call in message.get("tool_calls") or []]
        for tool in request.get("tools", []):
            schema = tool["function"]["parameters"]
            is_closed = schema.get("additionalProperties") is False
            requires_all = set(schema.get("required", [])) == set(schema["properties"])
            if tool["function"].get("strict") and not (is_closed and requires_all):
                return f"Invalid schema for function '{tool['function']['name']}'."
        return None


class DeepSeek(OpenAICompatible):
    """It always reasons. In a request with tools, all earlier reasoning must come back."""

    name = "deepseek/deepseek-v4-pro"

    def broken_rule(self, request):
        for place, message in enumerate(request["messages"]):
            needs_reasoning = message["role"] == "assistant" and request.get("tools")
            if needs_reasoning and message.get("reasoning_content") != f"Reasoning after {place} messages.":
                return "The reasoning_content in the thinking mode must be passed back to the API."
        return super().broken_rule(request)

    def success(self, says, request):
        response = super().success(says, request)
        message = response.body["choices"][0]["message"]
        message["reasoning_content"] = f"Reasoning after {len(request['messages'])} messages."
        return response


class Ollama(OpenAICompatible):
    """Drops the oldest messages that do not fit, and cuts down a last one that does not fit by itself."""

    name = "ollama/model"
    context = 4096

    def success(self, says, request):
        messages = list(request["messages"])
        while len(messages) > 1 and tokens_in([messages, request.get("tools")]) > self.context:
            del messages[0]
        body = completion(says, request)
        body["usage"]["prompt_tokens"] = min(tokens_in([messages, request.get("tools")]), self.context)
        return Raw(body)


class Anthropic(Mock):
    """Signed thinking must come back before its tool_use, and the next message starts with the results."""

    name, base_path, route = "anthropic/claude-sonnet-4-6", "", "/v1/messages"

    def broken_rule(self, request):
        if "temperature" in request:
            return "temperature is not supported"
        messages = [(one["role"], self._blocks(one)) for one in request["messages"]]
        for (role, blocks), (_, following) in pairwise([*messages, ("user", [])]):
            if not blocks or any(one["type"] == "text" and not one["text"].strip() for one in blocks):
                return "text content blocks must be non-empty"
            for block in blocks:
                if block["type"] == "thinking" and block["signature"] != signature_of(block["thinking"]):
                    return "Invalid `signature` in `thinking` block"
            used = [block["id"] for block in blocks if block["type"] == "tool_use"]
            if used and blocks[0]["type"] != "thinking":
                return "Expected `thinking` or `redacted_thinking`, but found `tool_use`."
            if role == "assistant" and [one.get("tool_use_id") for one in following[: len(used)]] != used:
                return "`tool_use` ids were found without `tool_result` blocks immediately after"
        return None

    def as_chat(self, request):
        messages = []
        for message in request["messages"]:
            blocks = self._blocks(message)
            results = [text_of(one["content"]) for one in blocks if one["type"] == "tool_result"]
            calls = [(one["name"], one["input"]) for one in blocks if one["type"] == "tool_use"]
            messages.append(chat_message(message["role"], "\n".join([*results, text_of(blocks)]), calls))
        return {"messages": messages, "tools": request.get("tools")}

    def success(self, says, request):
        turn = len(request["messages"])
        thinking = f"Thinking after {turn} messages."
        blocks = [{"type": "thinking", "thinking": thinking, "signature": signature_of(thinking)}]
        if says.text:
            blocks.append({"type": "text", "text": says.text})
        for number, (name, values) in enumerate(says.calls):
            call = {"type": "tool_use", "id": f"toolu_{turn}_{number}", "name": name}
            blocks.append(call | {"input": json.loads(values)})
        message = {
            "id": f"msg_{turn}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": blocks,
            "stop_reason": says.finish_reason or ("tool_use" if says.calls else "end_turn"),
            "stop_sequence": None,
            "usage": {"input_tokens": tokens_in(request["messages"]), "output_tokens": tokens_in(blocks)},
        }
        if says.finish_reason == "refusal":
            details = {"type": "refusal", "category": "cyber", "explanation": "This looks like an attack."}
            message["stop_details"] = details
        if not request.get("stream"):
            return Raw(message)
        events = (f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in self._events(message))
        return Raw("".join(events), content_type="text/event-stream")

    def failure(self, fails):
        error = {"type": "invalid_request_error", "message": fails.message}
        return Raw({"type": "error", "error": error}, fails.status)

    def _events(self, message):
        yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
        for index, block in enumerate(message["content"]):
            if block["type"] == "tool_use":
                start = block | {"input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
            else:
                fields = [key for key in block if key != "type"]
                start = block | dict.fromkeys(fields, "")
                deltas = [{"type": f"{key}_delta", key: block[key]} for key in fields]
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": one} for one in deltas)
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        ending["stop_details"] = message.get("stop_details")
        yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
        yield {"type": "message_stop"}

    def _blocks(self, message):
        content = message["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content


class Gemini(Mock):
    """The first call of a step must come back with its signature, and one turn must answer all its calls."""

    name, base_path, route = "google/gemini-3-pro-preview", "", ":generateContent"

    def broken_rule(self, request):
        for content, following in pairwise([*request["contents"], {"parts": []}]):
            calls = [part for part in content["parts"] if "functionCall" in part]
            if calls and calls[0].get("thoughtSignature") != self._signed(calls[0]["functionCall"]):
                return "Function call is missing a thought_signature in functionCall parts."
            answered = [
                one["functionResponse"]["name"] for one in following["parts"] if "functionResponse" in one
            ]
            if answered != [part["functionCall"]["name"] for part in calls]:
                return "The number of function response parts must equal the number of function call parts."
        return None

    def as_chat(self, request):
        messages = []
        for content in request["contents"]:
            parts = content["parts"]
            results = [one["functionResponse"]["response"] for one in parts if "functionResponse" in one]
            text = "\n".join([*(value for one in results for value in one.values()), text_of(parts)])
            calls = [one["functionCall"] for one in parts if "functionCall" in one]
            role = "assistant" if content["role"] == "model" else "user"
            messages.append(chat_message(role, text, [(one["name"], one["args"]) for one in calls]))
        return {"messages": messages, "tools": request.get("tools")}

    def success(self, says, request):
        calls = [{"functionCall": {"name": name, "args": json.loads(values)}} for name, values in says.calls]
        if calls:
            calls[0]["thoughtSignature"] = self._signed(calls[0]["functionCall"])
        parts = [{"text": says.text}, *calls] if says.text else calls
        content = {"role": "model", "parts": parts}
        read, wrote = tokens_in(request["contents"]), tokens_in(parts)
        usage = {"promptTokenCount": read, "candidatesTokenCount": wrote, "totalTokenCount": read + wrote}
        candidate = {"index": 0, "content": content, "finishReason": says.finish_reason or "STOP"}
        return Raw({"candidates": [candidate], "usageMetadata": usage, "responseId": "mock"})

    def failure(self, fails):
        error = {"code": fails.status, "message": fails.message, "status": "INVALID_ARGUMENT"}
        return Raw({"error": error}, fails.status)

    def _signed(self, call):
        return base64.b64encode(signature_of([call["name"], call["args"]])[:30].encode()).decode()


class Mistral(Mock):
    """The Conversations API, which gives no finish reason. Greedy sampling needs `top_p` to be 1."""

    name, base_path, route = "mistral/mistral-large-latest", "", "/v1/conversations"

    def broken_rule(self, request):
        settings = request["completion_args"]
        if settings.get("temperature") == 0 and settings.get("top_p") != 1:
            return "top_p must be 1 when using greedy sampling."
        return None

    def as_chat(self, request):
        return {"messages": [chat_message(one["role"], text_of(one["content"])) for one in request["inputs"]]}

    def success(self, says, request):
        most = request["completion_args"].get("max_tokens")
        text = says.text[: most * CHARACTERS_PER_TOKEN] if most else says.text
        read, wrote = tokens_in(request["inputs"]), len(text) // CHARACTERS_PER_TOKEN
        entry = {"object": "entry", "type": "message.output", "role": "assistant", "content": text}
        usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
        return Raw(
            {"object": "conversation.response", "conversation_id": "c", "outputs": [entry], "usage": usage}
        )

    def failure(self, fails):
        return Raw(
            {"object": "error", "message": fails.message, "type": "invalid_request_error"}, fails.status
        )
