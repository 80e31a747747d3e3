"""Runs one short episode against a server on loopback, and reads the result."""

import itertools
from functools import cache
from tempfile import TemporaryDirectory

import pytest
from inspect_ai.solver import SolverSpec
from playing import DATA, PROTOCOLS, ROOT, evaluate, served
from scripted_server import ScriptedServer, as_learner

from inquiry_eval import Unusable, episode_record

IDEAL = as_learner()
SHORT = {"schedule": "2", "variables": 3}
REACT = SolverSpec(str(ROOT / "solvers" / "react.py"))
every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
ours_and_react = pytest.mark.parametrize("solver", [None, REACT], ids=["ours", "react"])


def play(folder, model, protocol="text", guide="gil", history="taken", **options):
    """The log of one episode, under a built-in guide or one of data/errand_guides.py."""
    arguments = SHORT | {"guide": guide, "protocol": protocol, "history": history}
    arguments["plugin"] = str(DATA / "errand_guides.py")
    return evaluate(folder, "inquiry", model, arguments, **{"limit": 1} | options)


def run(folder, script, protocol="text", guide="gil", provider="vllm", **options):
    """The log of one episode at a scripted server, and the requests that the server got."""
    with ScriptedServer(script) as server:
        log = play(folder, served(server, provider), protocol, guide, **options)
    return log, server.requests


def at_calls(answers, otherwise=IDEAL):
    """A script that gives these answers to the calls with these numbers."""
    numbers = itertools.count(1)

    def script(request):
        answer = answers.get(next(numbers), otherwise)
        return answer(request) if callable(answer) else answer

    return script


def from_call(number, answer):
    """A script that plays well before the call with this number, and gives that answer from then on."""
    return at_calls(dict.fromkeys(range(1, number), IDEAL), answer)


def record_in(log):
    assert log.status == "success", log.error.message
    (sample,) = log.samples
    return episode_record(sample)


def rejections(log):
    return [step.problem for step in record_in(log).steps if isinstance(step, Unusable)]


def warnings_in(log):
    return [event.message.message for event in log.samples[0].events if event.event == "logger"]


def result(log):
    """Every step and score. NaN equals nothing, so the scores are compared as text."""
    record = record_in(log)
    return record.steps, record.calls, repr({name: one.value for name, one in log.samples[0].scores.items()})


@cache
def clean():
    """The result of the same episode with no server in between."""
    with TemporaryDirectory() as folder:
        return result(play(folder, "inquiry/ideal"))


def assert_not_scored(log, cause):
    (sample,) = log.samples
    assert sample.error and not sample.scores, sample.scores
    assert log.status == "error" and cause in sample.error.message, sample.error.message
