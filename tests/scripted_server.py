"""A chat-completions server on loopback, whose replies come from a function of the request.

provider_mocks.py has servers that speak other providers' APIs, and enforce their rules.
"""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from inquiry_eval.chat.messages import Message, ToolCall
from inquiry_eval.learners.players import learner


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments as JSON text)
    finish_reason: str | None = None
    reasoning: str | None = None


@dataclass
class Fails:
    status: int
    message: str = "scripted failure"


@dataclass
class Raw:
    """A response exactly as given: JSON, or text of another content type."""

    body: object
    status: int = 200
    content_type: str = "application/json"


DROP = object()  # closes the connection with no reply


def text_of(content):
    return "".join(part.get("text", "") for part in content) if isinstance(content, list) else content or ""


def as_learner(name="ideal"):
    """A script that plays a reference learner."""

    def script(request):
        messages = [
            Message(
                message["role"],
                text_of(message.get("content")),
                tuple(
                    ToolCall(call["function"]["name"], json.loads(call["function"]["arguments"]))
                    for call in message.get("tool_calls") or []
                ),
            )
            for message in request["messages"]
        ]
        reply = learner(name).reply(messages, with_tools=bool(request.get("tools")))
        return Says(reply.content, [(call.name, json.dumps(call.arguments)) for call in reply.calls])

    return script


def completion(says, request):
    text, reasoning = says.text, says.reasoning
    # As in vLLM, a stop string inside the reasoning ends the whole reply.
    for stop in request.get("stop") or []:
        if reasoning and stop in reasoning:
            reasoning, text = reasoning.partition(stop)[0], ""
        text = text.partition(stop)[0]
    message = {"role": "assistant", "content": text}
    if reasoning:
        message["reasoning_content"] = reasoning
    if says.calls:
        message["tool_calls"] = [
            {
                "id": f"id{len(request['messages'])}_{n}",
                "type": "function",
                "function": {"name": name, "arguments": arguments},
            }
            for n, (name, arguments) in enumerate(says.calls)
        ]
    read, wrote = len(json.dumps(request["messages"])) // 4, 1 + len(text) // 4
    reason = says.finish_reason or ("tool_calls" if says.calls else "stop")
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote},
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(self.server.get(self.path))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.post(self.path, request)
        if response is DROP:
            self.close_connection = True
        else:
            self._send(response)

    def _send(self, response):
        data = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Retry-After-Ms", "1")  # spares the tests the SDKs' own waits
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """`with ScriptedServer(script) as server:` serves at `server.url`, and lists `server.requests`.

    The script takes the request's JSON, and returns text, `Says`, `Fails`, `Raw` or `DROP`.
    """

    request_queue_size = 128
    route = "/chat/completions"

    def __init__(self, script=None, port=0, keeps_requests=True):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script, self.requests, self.keeps_requests = script or as_learner(), [], keeps_requests
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def get(self, path):
        return Raw({"object": "list", "data": []})

    def post(self, path, request):
        if not path.partition("?")[0].endswith(self.route):
            return self.failure(Fails(404, f"no route {path}"))
        if self.keeps_requests:
            self.requests.append(request)
        if broken_rule := self.broken_rule(request):
            return self.failure(Fails(400, broken_rule))
        answer = self.script(self.as_chat(request))
        if isinstance(answer, Fails):
            return self.failure(answer)
        if isinstance(answer, str | Says):
            return self.success(Says(answer) if isinstance(answer, str) else answer, request)
        return answer

    def broken_rule(self, request):
        """What the provider would say in refusing this request, if it would."""

    def as_chat(self, request):
        """The request as the script is to see it."""
        return request

    def success(self, says, request):
        return Raw(completion(says, request))

    def failure(self, fails):
        return Raw({"error": {"message": fails.message, "type": "error", "code": None}}, fails.status)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that hangs up is routine in these tests."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)
