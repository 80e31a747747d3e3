"""A cap on cost, checked against what the server saw."""

import pytest
from inspect_ai.log import read_eval_log_sample_summaries
from inspect_ai.model import ModelUsage

from inquiry_eval.study.cost.budget import Spending, rounds
from inquiry_eval.study.spec.cells import cells_of
from inquiry_eval.study.spec.models import Price
from inquiry_eval.study.spec.study_file import read_study
from inquiry_eval.study.store.attempts import Attempt, Scored

# Every reply below is three tokens long, so a call costs a dollar.
A_DOLLAR_A_CALL = {"input": 0, "output": 1e6 / 3}
PRICES = {"openai-api/test/m": A_DOLLAR_A_CALL}


@pytest.fixture
def paid(server, monkeypatch):
    """The server of a right learner that takes two calls, and bills three tokens for each."""
    import scripted_server

    completion = scripted_server.completion
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}
    monkeypatch.setattr(scripted_server, "completion", lambda *both: completion(*both) | {"usage": usage})
    server.fault = lambda request: (
        "Action: set(A=1, B=2, C=3)" if len(request["messages"]) == 1 else "Action: finish(D = A+B+C)"
    )
    return server


def scored(bench):
    return [
        {one.id: one.scores for one in read_eval_log_sample_summaries(log) if one.scores}
        for log in bench.logs()
    ]


def test_cached_tokens_have_their_own_prices_or_that_of_input():
    usage = ModelUsage(
        input_tokens=1, output_tokens=10, input_tokens_cache_read=100, input_tokens_cache_write=1000
    )
    assert Price(input=2, output=3).of(usage) == pytest.approx(2232e-6)
    assert Price(input=2, output=3, cached_input=0, cache_write=4).of(usage) == pytest.approx(4032e-6)


@pytest.mark.parametrize("verb", ["run", "plan"])
def test_a_cap_needs_a_price_for_every_model(bench, server, study, verb):
    study(prices=PRICES, judge="inquiry/ideal")
    assert "has none for inquiry/ideal" in bench.run("--max-cost", "5", verb=verb, status=1)
    assert "number of dollars" in bench.run("--max-cost", "nan", verb=verb, status=1)
    assert (server.requests, bench.log_dir.exists()) == ([], False)


def test_rounds_grow_while_money_is_plentiful_and_shrink_to_one_equation_at_the_cap(bench, server, study):
    prices = PRICES | {"inquiry/ideal": {"input": 0, "output": 0}}
    study(models=[server.entry(), "inquiry/ideal"], count=50, prices=prices, max_cost=79.5)
    cells = cells_of(read_study(bench.file), bench.log_dir)
    bench.log_dir.mkdir()
    attempts, limits = {cell.key: Attempt() for cell in cells}, []
    turns = rounds(cells, attempts)
    assert next(turns) == [cells[1]], "a free cell runs whole"
    episode = Scored(True, {"openai-api/test/m": ModelUsage(output_tokens=6)})
    for (cell,) in turns:
        Spending(bench.log_dir).add(2 * (cell.limit - len(attempts[cell.key].finished)))
        attempts[cell.key] = Attempt(finished={(name, 1): episode for name in cell.equations})
        limits.append(cell.limit)
    assert limits == [1, 4, 16, 27, 33, 36, 37, 38, 39, 40]


@pytest.mark.slow
@pytest.mark.usefixtures("no_workers")
def test_cells_stop_evenly_at_the_cap_and_a_higher_one_goes_on(bench, paid, study):
    study(models=[paid.entry(max_connections=1)], seed=[0, 1], count=3, prices=PRICES, max_cost=6.5)
    output = bench.run(status=3)
    assert "Stopped at the cap" in output and "$7.00 of $6.50" in output and "error" not in output
    assert len(paid.requests) == 7
    assert sorted(map(len, scored(bench))) == [1, 2], "the episode that was cut short has no score"

    bench.run(status=3)
    assert len(paid.requests) == 7, "earlier runs count"
    assert "Spent so far: $7.00 of $6.50." in bench.plan()
    kept = bench.finished()
    assert "$13.00 of $100.00" in bench.run("--max-cost", "100")
    assert len(paid.requests) == 13 and kept < bench.finished()


@pytest.mark.slow
def test_workers_share_the_cap_and_calls_in_flight_are_counted(bench, paid, study):
    study(models=[paid.entry(max_connections=2)], seed=[0, 1], epochs=4, prices=PRICES)
    output = bench.run("--workers", "2", "--max-cost", "5", status=3)
    assert 5 <= len(paid.requests) <= 5 + 2 * 2
    assert f"${len(paid.requests)}.00 of $5.00" in output


@pytest.mark.slow
@pytest.mark.usefixtures("no_workers")
def test_the_judge_and_runs_without_prices_count_too(bench, paid, study):
    paid.fault = lambda request: "Thought: I see.\nAction: finish(D = A)"
    changes = {"guides": "il", "count": 2, "judge": paid.entry("j")}
    study(**changes)
    bench.run("--limit", "1")
    study(**changes, prices=PRICES | {"openai-api/test/j": A_DOLLAR_A_CALL})
    output = bench.run("--max-cost", "100")
    assert sum(request["model"] == "j" for request in paid.requests) == 2
    assert f"${len(paid.requests)}.00 of $100.00" in output


@pytest.mark.slow
@pytest.mark.usefixtures("no_workers")
def test_a_server_that_reports_no_usage_cannot_be_capped(bench, server, study, monkeypatch):
    import scripted_server

    completion = scripted_server.completion
    monkeypatch.setattr(scripted_server, "completion", lambda *both: completion(*both) | {"usage": None})
    study(count=5, prices=PRICES, max_cost=1)
    assert "reports no token counts" in bench.run(status=1)
    assert server.episodes_begun() == 1
