import contextlib
import io
import json
import subprocess
import sys
import textwrap
import threading
import time

import psutil
import pytest
from click.testing import CliRunner
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from scripted_server import ScriptedServer, as_learner

from inquiry_eval.cli import main

# A background job inherits SIGINT as ignored, and Python then leaves it so. A terminal's job does not.
RUN_MODULE = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
del sys.argv[0]
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""


class Bench:
    """A study file and its log folder."""

    def __init__(self, root):
        self.root, self.file, self.log_dir = root, root / "files" / "study.yaml", root / "out"
        self.file.parent.mkdir()
        self.started = []

    def write(self, text, name="study.yaml"):
        (self.file.parent / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def _arguments(self, verb, options):
        return ["study", verb, str(self.file), "--log-dir", str(self.log_dir), *options]

    def run(self, *options, status=0, verb="run"):
        result = CliRunner().invoke(main, self._arguments(verb, options), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def plan(self, *options, status=0):
        return self.run(*options, status=status, verb="plan")

    def run_and_meddle(self, meddle, *options, status=0):
        """Runs in this process, while a thread calls `meddle` with the first worker to start."""

        def wait_and_meddle():
            meddle(self.wait_for(lambda: self.workers_of(psutil.Process()))[0])

        threading.Thread(target=wait_and_meddle, daemon=True).start()
        return self.run(*options, status=status)

    def start(self, *options):
        """In a process of its own."""
        return self.spawn("inquiry_eval.cli", *self._arguments("run", options))

    def spawn(self, module, *arguments):
        command = [sys.executable, "-c", RUN_MODULE, module, *arguments]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.started.append(process)
        return process

    def logs(self, superseded=False):
        found = sorted(self.log_dir.rglob("*.eval"))
        return [
            path for path in found if ("superseded" in path.relative_to(self.log_dir).parts) == superseded
        ]

    def headers(self):
        return [read_eval_log(path, header_only=True) for path in self.logs()]

    def finished(self):
        """The unique ids of the finished episodes. One that is run again gets another."""
        return {s.uuid for path in self.logs() for s in read_eval_log_sample_summaries(path) if not s.error}

    @staticmethod
    def wait_for(condition):
        """The suite's timeout ends a wait that is in vain."""
        while not (result := condition()):
            time.sleep(0.1)
        return result

    @staticmethod
    def workers_of(process):
        """The children that run cells. Python also starts one that tracks shared resources."""
        with contextlib.suppress(psutil.NoSuchProcess):
            children = psutil.Process(process.pid).children()
            return [one for one in children if "spawn_main" in str(one.cmdline())]
        return []

    def wait_until_gone(self, processes):
        def is_alive(process):
            with contextlib.suppress(psutil.NoSuchProcess):
                return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

        assert processes
        self.wait_for(lambda: not any(map(is_alive, processes)))


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VLLM_BASE_URL", raising=False)
    bench = Bench(tmp_path)
    yield bench
    for process in bench.started:
        process.kill()
        process.wait()
        process.stdout.close()


@pytest.fixture
def no_workers(monkeypatch):
    """Runs cells in this process, which spares a test the seconds that a worker takes to start."""
    from inquiry_eval.study.running.evaluation import run_cell

    def run_batch(batch, workers, report, tick):
        for cell in batch.cells:
            with contextlib.chdir(cell.directory), contextlib.redirect_stdout(io.StringIO()):
                outcome = run_cell(cell)  # what Inspect prints would go to worker.log
            report(outcome)

    monkeypatch.setattr("inquiry_eval.study.running.runner.run_batch", run_batch)


class GatedServer(ScriptedServer):
    """Plays the novice, and holds every request after the first `allowed` until `open()`.

    `fault` may give another answer to a request, and `usage` the token counts to report for it.
    """

    def __init__(self):
        super().__init__(self._answer)
        self.allowed, self.held, self.fault = None, 0, lambda request: None
        self.usage = None
        self._gate, self._turn, self._answered = threading.Event(), threading.Lock(), 0

    def _answer(self, request):
        with self._turn:
            waits = self.allowed is not None and self._answered >= self.allowed
            self._answered += not waits
            self.held += waits
        if waits:
            self._gate.wait()
        return self.fault(request) or as_learner("novice")(request)

    def success(self, says, request):
        response = super().success(says, request)
        if self.usage:
            response.body["usage"] = self.usage(request)
        return response

    def open(self):
        self.allowed = None
        self._gate.set()

    def episodes_begun(self):
        return sum(len(request["messages"]) == 1 for request in self.requests)

    def entry(self, name="m", **more):
        """A model as a study file lists it."""
        return {"model": f"openai-api/test/{name}", "base_url": self.url, "api_key": "sk-hush-hush", **more}


@pytest.fixture
def server():
    with GatedServer() as server:
        yield server
        server.open()


@pytest.fixture
def study(bench, server):
    """Writes a small study on `server`, with any changes. An episode takes two calls."""

    def write(**changes):
        basis = {"models": [server.entry()], "guides": ["ao"], "variables": 3, "count": 2, "budget": 1}
        bench.write(json.dumps(basis | changes))

    return write
