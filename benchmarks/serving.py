"""How long forty people wait for `inquiry serve`, as they play two `gil` episodes each at the same time."""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import numpy as np

PLAYERS = 40


def _play(port: int, pause: float, seat: int) -> list[float]:
    """The seconds that each request takes. Each formula is read before it is sent, as on the page."""
    connection, chance, waits = HTTPConnection("127.0.0.1", port), random.Random(seat), []
    headers = {"Player-Key": f"{seat:032}", "Content-Type": "application/json"}

    def post(route: str, **body: Any) -> Any:
        time.sleep(chance.uniform(0, 2 * pause))
        start = time.perf_counter()
        connection.request("POST", f"/api/{route}", json.dumps(body).encode(), headers)
        response = connection.getresponse()
        answer = json.load(response)
        waits.append(time.perf_counter() - start)
        if response.status != 200:
            raise RuntimeError(answer)
        return answer

    state = post("join", pseudonym=f"player {seat}")
    while not state["results"]:
        tool, names = (state["tools"] or ["next_episode"])[0], [one["name"] for one in state["inputs"]]
        arguments = {}
        if tool == "set":
            arguments = {name: str(chance.randint(1, 9)) for name in names}
        elif tool == "think":
            arguments = {"thought": "When A went up, so did the output."}
        elif tool != "next_episode":
            arguments = {"equation": "".join(chance.choice("+-*/") + name for name in names)[1:]}
            post("read", **arguments)
        state = post("step", turn=state["turn"], tool=tool, arguments=arguments)
    return waits


def _waits(pause: float) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["serve", "gil", "--episodes=2", "--port=0", f"--log-dir={folder}"]
        command = [sys.executable, "-m", "inquiry_eval.cli", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
                first = HTTPConnection("127.0.0.1", port)
                first.request("GET", "/")
                first.getresponse()
                with ThreadPoolExecutor(PLAYERS) as pool:
                    played = list(pool.map(partial(_play, port, pause), range(PLAYERS)))
            finally:
                server.terminate()
        if len(list(Path(folder).glob("*.eval"))) != PLAYERS:
            raise RuntimeError("A player has no log.")
    return [wait for waits in played for wait in waits]


def measure() -> dict[str, float]:
    """Paced players pause for 0.4 s on average, so logs are written meanwhile. The others never pause."""
    figures = {}
    for name, pause in {"paced": 0.4, "flat_out": 0.0}.items():
        waits = 1000 * np.array(_waits(pause))
        figures[f"{name}_requests"] = len(waits)
        figures |= {f"{name}_p{rank}_ms": float(np.percentile(waits, rank)) for rank in (50, 95, 100)}
        figures[f"{name}_load_average"] = os.getloadavg()[0]
    return figures
