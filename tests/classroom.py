"""A server of `inquiry serve` on loopback, and a person who plays through its routes."""

import secrets
import socket
import threading
import time
from contextlib import contextmanager

import httpx
import uvicorn

from inquiry_eval import Lab
from inquiry_eval.serve.app import create_app
from inquiry_eval.serve.door import Door
from inquiry_eval.serve.room import Room


def room_in(folder, guide="il", episodes=2, max_players=200, **arguments):
    lab = Lab(guide, **({} if "equations" in arguments else {"variables": 3}) | arguments)
    return Room(lab, folder, "class", episodes, max_players)


@contextmanager
def running(room, door=None):
    """The address of a server in a thread. It writes its logs as it stops."""
    app = create_app(room, door or Door(), {})
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as bound:
        thread = threading.Thread(target=server.run, args=([bound],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{bound.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


class Person:
    """Sends what the page sends. `seen` holds every response."""

    def __init__(self, client, pseudonym="ada", code=""):
        self.client = httpx.Client(base_url=client, verify=False) if isinstance(client, str) else client
        self.key, self.seen, self.state = secrets.token_hex(16), [], {}
        self.joined = self.post("join", pseudonym=pseudonym, code=code)

    def post(self, route, **body):
        return self._kept(self.client.post(f"/api/{route}", json=body, headers={"Player-Key": self.key}))

    def reload(self):
        return self._kept(self.client.get("/api/state", headers={"Player-Key": self.key})).json()

    def step(self, tool, **arguments):
        return self.post("step", turn=self.state["turn"], tool=tool, arguments=arguments)

    def _kept(self, response):
        self.seen.append(response.text)
        if response.status_code == 200 and "turn" in response.json():
            self.state = response.json()
        return response
