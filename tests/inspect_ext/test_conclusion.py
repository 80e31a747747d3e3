"""Who used up a time limit of 100 s: the learner or the server. The calls are written out, with no clock."""

from types import SimpleNamespace

import pytest
from inspect_ai.event import ModelEvent, SampleLimitEvent
from inspect_ai.model import GenerateConfig, ModelOutput
from playing import record_of

from inquiry_eval.inspect_ext.servers import conclusion
from inquiry_eval.inspect_ext.servers.outages import Outage


def call(start, stop_reason="stop", **fields):
    """`start` is on Inspect's working clock, which leaves out its own retries and queues."""
    output = ModelOutput.from_content("model", "Thought: so", stop_reason)
    request = {"input": [], "tools": [], "tool_choice": "auto", "config": GenerateConfig()}
    return ModelEvent(model="model", output=output, working_start=start, **request, **fields)


def answered(start, end, **fields):
    return call(start, working_time=end - start, **fields)


def aborted(start, end):
    return answered(start, end, stop_reason="unknown")


def failed(start):
    return call(start, error="Error code: 503")


def in_flight(start, **fields):
    return call(start, error="RuntimeError('model call cancelled')", **fields)


def concluded(monkeypatch, calls, worked):
    limit = SampleLimitEvent(type="time", message="", limit=100, working_start=worked)
    monkeypatch.setattr(conclusion, "transcript", lambda: SimpleNamespace(events=[*calls, limit]))
    return conclusion.concluded(record_of("D = A*B"))


THE_LEARNERS = {
    "steadily slow": ([answered(0, 40), answered(40, 80), in_flight(80)], 100),
    "one long reply": ([answered(0, 25), in_flight(25)], 100),
    "a brief outage early on": ([failed(0), answered(0, 45), answered(45, 90), in_flight(90)], 95),
    "a brief abort early on": ([answered(0, 45), aborted(45, 50), answered(50, 95), in_flight(95)], 100),
    "a short queue": ([answered(0, 35), answered(35, 70)], 70),
    "time spent in tools": ([answered(0, 1), in_flight(99)], 100),
    "an agent that made no call": ([], 100),
}
THE_SERVERS = {
    "failing at the end": ([answered(0, 98), failed(98)], 98),
    "a retry in flight": ([answered(0, 98), failed(98), in_flight(98)], 99),
    "the client's own retry in flight": ([answered(0, 98), in_flight(98, retries=1)], 100),
    "aborting at the end": ([answered(0, 98), aborted(98, 99)], 100),
    "a long outage early on": ([failed(0), answered(0, 70), in_flight(70)], 75),
    "the client's own retries early on": ([answered(0, 70, retries=2), in_flight(70)], 75),
    "a long abort early on": ([answered(0, 30), aborted(30, 60), answered(60, 90), in_flight(90)], 100),
    "silent from the start": ([in_flight(0)], 100),
    "silent late": ([answered(0, 3), answered(70, 73), in_flight(73)], 100),
    "a long queue": ([answered(0, 20)], 20),
}


@pytest.mark.parametrize("case", THE_LEARNERS)
def test_a_limit_that_the_learner_used_up_is_scored(monkeypatch, case):
    record = concluded(monkeypatch, *THE_LEARNERS[case])
    assert (record.end, record.limit, record.outcome) == ("limit", "time", "missing")


@pytest.mark.parametrize("case", THE_SERVERS)
def test_a_limit_that_the_server_used_up_is_an_outage(monkeypatch, case):
    with pytest.raises(Outage, match="The time limit ran out"):
        concluded(monkeypatch, *THE_SERVERS[case])
