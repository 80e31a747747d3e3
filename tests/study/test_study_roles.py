"""Guides that consult a second model, or poll the learner."""

import pytest

from inquiry_eval.study.cost.plan import estimate_study
from inquiry_eval.study.spec.cells import cells_of
from inquiry_eval.study.spec.study_file import read_study

GUIDES = """
from inquiry_eval import Ask, Consult, Finish, Hypothesis, Poll, hookimpl

def tutored(notebook):
    for _ in range(2):
        yield Consult("Help. " * 100, role="tutor")
    yield Ask({Finish}, hint=notebook.advice[-1])

def polled(notebook):
    yield Poll(Hypothesis, 5)
    yield Ask({Finish})

@hookimpl
def inquiry_guides():
    return {"tutored": tutored, "polled": polled}
"""


@pytest.fixture
def tutored(bench, study):
    bench.write(GUIDES, "g.py")
    return lambda **changes: study(**{"guides": ["ao", "tutored"], "plugins": "g.py", "count": 1} | changes)


def test_a_missing_role_is_an_error_before_any_call(bench, server, tutored):
    tutored(roles={"tuter": "inquiry/ideal"})
    assert "line 1: The guide tutored consults a tutor. Add `roles: {tutor: MODEL}`." in bench.run(status=1)
    assert (server.requests, bench.log_dir.exists()) == ([], False)


def test_a_role_identifies_only_the_cells_whose_guide_consults_it(bench, server, tutored):
    def keys(**changes):
        tutored(**changes)
        return [cell.key for cell in cells_of(read_study(bench.file), bench.log_dir)]

    usual = keys(roles={"tutor": server.entry("t")})
    assert keys(roles={"tutor": server.entry("t", max_connections=3), "critic": "inquiry/ideal"}) == usual
    hotter = keys(roles={"tutor": server.entry("t", temperature=1)})
    assert hotter[0] == usual[0] and hotter[1] != usual[1]
    assert keys(guides="ao", judge="inquiry/ideal") == keys(guides="ao", roles={"judge": "inquiry/ideal"})


def test_consultations_and_polls_are_in_the_plan(bench, server, tutored):
    prices = {"openai-api/test/t": {"input": 1e6, "output": 0}}
    tutored(guides=["tutored", "polled"], roles={"tutor": server.entry("t")}, prices=prices)
    consulting, polling = estimate_study(read_study(bench.file), bench.log_dir, reply_tokens=60)
    assert [consulting.usage[role].least.calls for role in ("learner", "tutor")] == [1, 2]
    assert consulting.cost("tutor")[0] == 2 * 600 / 4
    assert polling.usage["learner"].least.calls == 5 + 1
    assert "openai-api/test/t (tutor)" in bench.plan() and not server.requests


@pytest.mark.usefixtures("no_workers")
def test_the_tutor_is_called_with_its_settings_paid_for_and_resumed(bench, server, tutored):
    server.fault = lambda request: "Try a sum." if request["model"] == "t" else "Action: finish(D = A)"
    prices = {
        "openai-api/test/t": {"input": 0, "output": 1e6},
        "openai-api/test/m": {"input": 0, "output": 0},
    }
    tutored(guides="tutored", count=2, roles={"tutor": server.entry("t", max_tokens=33)}, prices=prices)
    # An episode consults twice, at three dollars each. The cap cuts the second short, so it starts again.
    assert "$9.00 of $7.00" in bench.run("--max-cost", "7", status=3)
    assert "$15.00 of $20.00" in bench.run("--max-cost", "20")
    assert [request["max_tokens"] for request in server.requests if request["model"] == "t"] == [33] * 5

    tutored(guides="tutored", count=2, roles={"tutor": server.entry("t", max_tokens=34)})
    assert "To be run again: 1 cell. The tutor's max_tokens changed." in bench.plan()
