"""Episodes and cells that fail are counted, explained and run again, and never scored as wrong."""

import re
import resource

import pytest
from scripted_server import Fails, Says

in_this_process = pytest.mark.usefixtures("no_workers")

RIGHT = "Action: finish(D = A+B+C)"


def write_equations(bench, blocked, others):
    """The server can tell the first ones by their Q."""
    rows = [f"D = Q*B+{n}*C" for n in range(2, 2 + blocked)] + [
        f"D = A+B+{n}*C" for n in range(1, 1 + others)
    ]
    bench.write("\n".join(rows), "e.txt")


def has_q(request):
    return re.search(r"\bQ\b", request["messages"][0]["content"])


@in_this_process
@pytest.mark.parametrize(
    ("fault", "blocked", "said"),
    [
        (Says("", finish_reason="content_filter"), 7, "content filter refused"),
        (Fails(400, "no Q"), 6, "no Q"),
    ],
    ids=["filter", "refusal"],
)
def test_episodes_that_always_fail_do_not_hold_up_the_others(bench, server, study, fault, blocked, said):
    write_equations(bench, blocked, others=2)
    server.fault = lambda request: fault if has_q(request) else RIGHT
    study(models=[server.entry(max_connections=1, max_retries=0)], equations="e.txt", count=None)
    output = bench.run(status=1)
    row = ["openai-api/test/m", "ao", f"2/{blocked + 2}", "50.0%", str(blocked), "errors"]
    assert row in map(str.split, output.splitlines())
    assert said in output and f"Not scored, after an error: {blocked} episodes." in output
    assert "--continue-on-fail" not in output
    if isinstance(fault, Says):
        assert len(server.requests) == blocked + 2, "a refused episode is not played again in this run"

    server.fault, begun = lambda request: RIGHT, server.episodes_begun()
    bench.run()
    assert server.episodes_begun() == begun + blocked


@in_this_process
def test_a_server_that_fails_every_call_is_soon_left_alone_and_its_answer_is_shown(bench, server, study):
    server.fault = lambda request: Fails(503, "the model is overloaded")
    study(models=[server.entry(max_connections=1, max_retries=0)], count=11)
    output = bench.run(status=1)
    assert "503" in output and "the model is overloaded" in output and "RetryError" not in output
    assert "after an error: 10 episodes." in output and not bench.finished()


@in_this_process
def test_an_outage_sent_as_a_reply_is_run_again(bench, server, study):
    faults = iter([Says("Action: finish(D = A)", finish_reason="abort")])
    server.fault = lambda request: next(faults, RIGHT)
    bench.write("D = A+B+C", "e.txt")
    study(models=[server.entry(max_retries=0)], equations="e.txt", count=None)
    assert "100.0%" in bench.run()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs to set another process's limit")
def test_a_log_that_cannot_be_written_is_the_cause_given(bench, study, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut those files short
    study(models="inquiry/novice")
    output = bench.run_and_meddle(
        lambda worker: resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, (4096, 4096)), status=1
    )
    assert re.search(r"Failed: 1 cell\. .*File too large", output)
