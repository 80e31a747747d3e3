"""A cap on cost, checked against what the server saw."""

import pytest
from inspect_ai.log import read_eval_log_sample_summaries
from inspect_ai.model import ModelUsage
from scripted_server import Fails, Raw, Says, completion

from inquiry_eval.study.cost.budget import Spending, rounds
from inquiry_eval.study.spec.cells import cells_of
from inquiry_eval.study.spec.models import Price
from inquiry_eval.study.spec.study_file import read_study
from inquiry_eval.study.store.attempts import Attempt, Finished

# Every reply below is three tokens long, so a call costs a dollar.
A_DOLLAR_A_CALL = {"input": 0, "output": 1e6 / 3}
PRICES = {"openai-api/test/m": A_DOLLAR_A_CALL}
THINKS_AND_FINISHES = "Thought: I see.\nAction: finish(D = A)"
TUTORED = """
from inquiry_eval import Ask, Consult, Finish, Thought, hookimpl

def tutored(notebook):
    yield Consult("Help.", role="tutor")
    yield Ask({Thought, Finish})

@hookimpl
def inquiry_guides():
    return {"tutored": tutored}
"""


def counts(read, written, total=None, **more):
    return {
        "prompt_tokens": read,
        "completion_tokens": written,
        "total_tokens": total or read + written,
    } | more


@pytest.fixture
def paid(server):
    """The server of a right learner that takes two calls, and bills three tokens for each."""
    server.usage = lambda request: counts(10, 3)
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
    episode = Finished(1, {"openai-api/test/m": ModelUsage(output_tokens=6)}, {})
    for (cell,) in turns:
        Spending(bench.log_dir).add(2 * (cell.limit - len(attempts[cell.key].finished)))
        attempts[cell.key] = Attempt(finished={(name, 1): episode for name in cell.sample_ids})
        limits.append(cell.limit)
    assert limits == [1, 4, 16, 27, 33, 36, 37, 38, 39, 40]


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


@pytest.mark.usefixtures("no_workers")
def test_the_judge_and_runs_without_prices_count_too(bench, paid, study):
    paid.fault = lambda request: THINKS_AND_FINISHES
    changes = {"guides": "il", "count": 2, "judge": paid.entry("j")}
    study(**changes)
    bench.run("--limit", "1")
    study(**changes, prices=PRICES | {"openai-api/test/j": A_DOLLAR_A_CALL})
    output = bench.run("--max-cost", "100")
    assert sum(request["model"] == "j" for request in paid.requests) == 2
    assert f"${len(paid.requests)}.00 of $100.00" in output


@pytest.mark.usefixtures("no_workers")
@pytest.mark.parametrize(
    "usage",
    [counts(10, 1, total=13), counts(10, 1, completion_tokens_details={"reasoning_tokens": 2})],
    ids=["only in the total", "in no total"],
)
def test_reasoning_that_is_left_out_of_the_output_is_paid_for(bench, paid, study, usage):
    paid.usage = lambda request: usage
    study(prices=PRICES, max_cost=1.5)
    assert "$2.00 of $1.50" in bench.run(status=3)
    (bench.log_dir / ".spent.json").unlink()
    assert "$2.00 of $1.50" in bench.run(status=3), "the logs give the same sum"


def test_reasoning_that_is_inside_the_output_is_paid_for_once():
    usage = ModelUsage(
        input_tokens=5, input_tokens_cache_read=20, output_tokens=10, reasoning_tokens=8, total_tokens=35
    )
    assert Price(input=0, output=1e6).of(usage) == 10


@pytest.mark.usefixtures("no_workers")
@pytest.mark.parametrize(
    ("role", "usage", "reply"),
    [
        ("learner", None, "Try a sum."),
        ("learner", counts(0, 0), "Try a sum."),
        ("learner", counts(10, 0), "Try a sum."),
        ("learner", counts(0, 3), "Try a sum."),
        ("learner", counts(10, 3, prompt_tokens_details={"cached_tokens": 90}), "Try a sum."),
        ("tutor", None, "Try a sum."),
        ("tutor", counts(0, 0), "Try a sum."),
        ("judge", None, "Try a sum."),
        ("judge", None, ""),
    ],
)
def test_a_paid_call_with_no_counts_stops_a_capped_study(bench, paid, study, role, usage, reply):
    bench.write(TUTORED, "g.py")
    paid.usage = lambda request: usage if request["model"] == role else counts(10, 3)
    paid.fault = lambda request: Says(reply if request["model"] == role != "learner" else THINKS_AND_FINISHES)
    models = {name: paid.entry(name, max_connections=1) for name in ("learner", "tutor", "judge")}
    prices = {model["model"]: A_DOLLAR_A_CALL for model in models.values()}
    learner = models.pop("learner")
    study(models=[learner], roles=models, guides="tutored", plugins="g.py", count=9, prices=prices)
    output = bench.run("--max-cost", "1000", status=1)
    assert f"The {role}, openai-api/test/{role}, reports no token counts" in output
    uncounted = sum(request["model"] == role for request in paid.requests)
    assert uncounted <= 2 and "That leaves out" in output


@pytest.mark.usefixtures("no_workers")
def test_a_paid_call_that_times_out_stops_a_capped_study(bench, paid, study):
    paid.allowed = 0
    study(models=[paid.entry(attempt_timeout=1, max_connections=1)], prices=PRICES, max_cost=9)
    assert "met your timeout" in bench.run(status=1)
    assert len(paid.requests) == 1


@pytest.mark.usefixtures("no_workers")
def test_without_a_cap_the_sum_says_what_it_leaves_out(bench, paid, study):
    paid.usage = lambda request: counts(10, 3) if len(request["messages"]) == 1 else None
    study(prices=PRICES)
    assert "$2.00. That leaves out 2 paid calls with no token counts." in bench.run()


@pytest.mark.usefixtures("no_workers")
def test_free_models_refusals_and_outages_need_no_counts(bench, paid, study):
    answer, nothing = paid.fault, completion(Says(""), {"model": "m", "messages": []}) | {"choices": []}
    faults = iter([Fails(400, "not now"), Raw(nothing | {"usage": None})])
    paid.fault = lambda request: (request["model"] == "m" and next(faults, None)) or answer(request)
    paid.usage = lambda request: counts(10, 3) if request["model"] == "m" else None
    prices = PRICES | {"openai-api/test/free": {"input": 0, "output": 0}}
    study(models=[paid.entry(), paid.entry("free")], prices=prices, max_cost=100)
    assert "$4.00 of $100.00.\n" in bench.run()
