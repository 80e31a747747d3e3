"""Stands in for `vllm serve`, and records what happens to it in the file that FAKE_VLLM_EVENTS names."""

import json
import os
import signal
import subprocess
import sys
import threading

from scripted_server import ScriptedServer, as_learner

_, _, model, *flags = sys.argv


def record(event, **details):
    with open(os.environ["FAKE_VLLM_EVENTS"], "a") as file:
        print(json.dumps({"event": event, "model": model, **details}), file=file)


def answer(request):
    record("call", asked=request["model"])
    if model == "hangs":
        threading.Event().wait()
    if model == "crashes":
        print("EngineDeadError", flush=True)
        os._exit(1)
    return as_learner("novice")(request)


def stop(*_):
    record("stop")
    os._exit(0)


if model == "too-big":
    print("(EngineCore pid=2) torch.OutOfMemoryError: CUDA out of memory.", flush=True)
    sys.exit("(APIServer pid=1) RuntimeError: Engine core initialization failed. See root cause above.")
signal.signal(signal.SIGTERM, stop)
# Like vLLM's engine, this child does not end when its parent does.
engine = subprocess.Popen(["sh", "-c", "trap '' TERM; sleep 600"])
record(
    "start",
    flags=flags,
    pids=[os.getpid(), engine.pid],
    key=os.environ["VLLM_API_KEY"],
    devices=os.environ.get("CUDA_VISIBLE_DEVICES"),
)
ScriptedServer(answer, port=int(flags[flags.index("--port") + 1])).serve_forever()
