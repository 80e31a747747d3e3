"""A chat-completions server on loopback, whose replies come from a function of the request."""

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


DROP = object()  # closes the connection with no reply


def _text(content):
    return "".join(part["text"] for part in content) if isinstance(content, list) else content or ""


def as_learner(name="ideal"):
    """A script that plays a reference learner."""

    def script(request):
        messages = [
            Message(
                message["role"],
                _text(message.get("content")),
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


def _completion(says, request):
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
            {"id": f"id{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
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
        self._send(200, {"object": "list", "data": []})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            return self._send(404, {"error": {"message": f"no route {self.path}"}})
        if self.server.keeps_requests:
            self.server.requests.append(request)
        answer = self.server.script(request)
        if answer is DROP:
            self.close_connection = True
        elif isinstance(answer, Fails):
            self._send(answer.status, {"error": {"message": answer.message, "type": "error", "code": None}})
        else:
            self._send(200, _completion(Says(answer) if isinstance(answer, str) else answer, request))

    def _send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """`with ScriptedServer(script) as server:` serves at `server.url`, and lists `server.requests`.

    The script takes the request's JSON, and returns text, `Says`, `Fails` or `DROP`.
    """

    request_queue_size = 128

    def __init__(self, script=None, port=0, keeps_requests=True):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script, self.requests, self.keeps_requests = script or as_learner(), [], keeps_requests
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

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
