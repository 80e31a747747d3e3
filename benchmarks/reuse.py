"""The share of requests that extend the one before, byte for byte, as they reach a server."""

import json
from itertools import pairwise

from benchmarks.harness import run
from tests.playing import PAPER_GUIDES, served
from tests.scripted_server import ScriptedServer, as_learner


def measure() -> dict[str, float]:
    extends = []
    with ScriptedServer(as_learner("novice")) as server:
        for protocol in ("text", "tools"):
            for guide in PAPER_GUIDES:
                server.requests.clear()
                run(
                    f"inquiry_eval/{guide}",
                    model=served(server),
                    task_args={"protocol": protocol, "shots": 1},
                    limit=1,
                )
                sent = [
                    json.dumps([request.get("tools"), *request["messages"]]) for request in server.requests
                ]
                extends += [later.startswith(earlier[:-1]) for earlier, later in pairwise(sent)]
    return {"requests": len(extends), "extending_share": sum(extends) / len(extends)}
