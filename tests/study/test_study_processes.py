"""Real worker processes, and signals."""

import json
import signal

import psutil
import pytest
from scripted_server import Fails

pytestmark = pytest.mark.slow


def write(bench, server, **changes):
    model = server.entry(max_connections=1)
    bench.write(
        json.dumps({"models": [model], "guides": "ao", "variables": 3, "count": 6, "budget": 1} | changes)
    )


def stop_in_mid_run(bench, server, signal_number, finished):
    """Sends the signal once that many episodes are in the log, while the model keeps a call waiting."""
    held = server.held
    process = bench.start()
    bench.wait_for(lambda: server.held > held and len(bench.finished()) >= finished)
    workers = psutil.Process(process.pid).children(recursive=True)
    refusal = bench.run(status=1)
    process.send_signal(signal_number)
    output = process.communicate(timeout=300)[0]
    bench.wait_until_gone(workers)
    return process.returncode, output, refusal


@pytest.mark.usefixtures("no_workers")  # for the last run only: the others are processes
def test_a_study_killed_and_then_interrupted_loses_no_episode_and_repeats_none(bench, server):
    write(bench, server)
    server.allowed = 4  # two calls to an episode
    status, _, refusal = stop_in_mid_run(bench, server, signal.SIGKILL, finished=2)
    assert status == -signal.SIGKILL
    assert "Another study is running" in refusal
    after_kill = bench.finished()

    server.allowed = 8
    status, output, _ = stop_in_mid_run(bench, server, signal.SIGINT, finished=4)
    assert status == 130
    assert ["openai-api/test/m", "ao", "4/6", "0.0%", "unfinished"] in map(str.split, output.splitlines())
    after_interrupt = bench.finished()

    server.open()
    begun = server.episodes_begun()
    bench.run()
    assert server.episodes_begun() == begun + 2
    assert after_kill < after_interrupt < bench.finished()
    assert [(log.status, log.results.completed_samples) for log in bench.headers()] == [("success", 6)]


def test_two_workers_run_at_once_and_one_that_dies_is_replaced(bench, server):
    write(bench, server, guides=["ao", "aot"], count=1)
    server.allowed = 0
    workers = []

    def kill_once_both_are_calling(worker):
        bench.wait_for(lambda: server.held == 2)
        workers.extend(bench.workers_of(psutil.Process()))
        worker.kill()
        server.open()

    output = bench.run_and_meddle(kill_once_both_are_calling, "--workers", "2")
    assert len(workers) == 2
    assert "2/2 cells" in output and "left)" in output
    assert [log.status for log in bench.headers()] == ["success", "success"]
    bench.wait_until_gone(workers)


def test_a_model_that_is_down_fails_once_and_the_others_run(bench, server):
    server.fault = lambda request: Fails(401, "bad key") if request["model"] == "locked" else None
    keyless = server.entry("keyless", api_key=None, api_key_env="NO_SUCH_STUDY_KEY")
    models = [server.entry("locked", max_retries=0), keyless, server.entry()]
    write(bench, server, models=models, guides=["ao", "aot"], count=1)
    output = bench.run(status=1)
    assert "bad key" in output and "NO_SUCH_STUDY_KEY is not set" in output
    assert output.count("Failed: 2 cells.") == 2
    assert sum(request["model"] == "locked" for request in server.requests) == 1
    assert len(bench.finished()) == 2
