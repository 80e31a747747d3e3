"""What the benchmarks share: fresh processes, and the scripted server in one of its own."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import inspect_ai
from inspect_ai.log import EvalLog

from tests.scripted_server import ScriptedServer, as_learner

T = TypeVar("T")
_SPAWN = multiprocessing.get_context("spawn")


def in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, _SPAWN) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def server(learner: str, latency: float = 0) -> Iterator[str]:
    """The address of a server that plays a reference learner. Its CPU time is not the client's."""
    ours, theirs = _SPAWN.Pipe()
    process = _SPAWN.Process(target=_serve, args=(learner, latency, theirs), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.close()
        process.join()


def _serve(learner: str, latency: float, pipe: Connection) -> None:
    play = as_learner(learner)

    def script(request: dict[str, Any]) -> object:
        due = time.monotonic() + latency
        reply = play(request)
        time.sleep(max(0, due - time.monotonic()))
        return reply

    with ScriptedServer(script, keeps_requests=False) as running:
        pipe.send(running.url)
        pipe.poll(None)


def run(task: Any, **options: Any) -> tuple[float, float, EvalLog]:
    """The CPU time and the wall time of one eval, and its log's header."""
    with tempfile.TemporaryDirectory() as folder:
        cpu, wall = time.process_time(), time.perf_counter()
        (log,) = inspect_ai.eval(task, log_dir=folder, **options)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    if log.status != "success":
        raise RuntimeError(log.error)
    return cpu, wall, log


def exchanges(learner: str, limit: int | None = None, **arguments: Any) -> list[list[str]]:
    """What the environment says at each call of each episode, when a reference learner plays."""
    from inquiry_eval import Lab
    from tests.playing import play_out

    lab = Lab(**arguments)
    played = (play_out(lab.conversation(problem), learner) for problem in lab.problems[:limit])
    return [[request[-1].content for request in requests] for requests in played]
