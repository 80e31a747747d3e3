"""CPU for each model call, against a bare Inspect loop that sends the same messages to the same server."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from statistics import median

from inquiry_eval.inspect_ext.collector import fewer_collections
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from benchmarks.harness import exchanges, in_fresh_process, run, server

ROUNDS = 3
KINDS = ("ours", "bare", "tuned_bare")  # the last has our solver's setting of the cycle collector


@solver
def bare_loop() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.messages = []
        for text in _SCRIPTS[int(state.sample_id) - 1]:
            state.messages.append(ChatMessageUser(content=text))
            state.output = await get_model().generate(state.messages)
            state.messages.append(state.output.message)
        return state

    return solve


_SCRIPTS: list[list[str]] = []


def _cpu(url: str, scripts: list[list[str]], kind: str) -> float:
    """A first small run pays for imports."""
    _SCRIPTS[:] = scripts
    for limit in (3, None):
        bare = Task([Sample(input="bare") for _ in scripts], solver=bare_loop())
        task = "inquiry_eval/gil" if kind == "ours" else bare
        with fewer_collections() if kind == "tuned_bare" else nullcontext():
            cpu, _, _ = run(task, model="vllm/scripted", model_base_url=url, limit=limit, max_connections=20)
    return cpu


def measure() -> dict[str, float]:
    scripts = exchanges("novice")
    calls = sum(map(len, scripts))
    # Side by side, since a shared machine's speed drifts by a fifth from one minute to the next.
    with server("novice") as url, ThreadPoolExecutor(len(KINDS)) as pool:
        measured = partial(in_fresh_process, _cpu, url, scripts)
        rounds = [dict(zip(KINDS, pool.map(measured, KINDS), strict=True)) for _ in range(ROUNDS)]
    ratios = [one["ours"] / one["bare"] for one in rounds]
    return {
        "calls": calls,
        **{f"{kind}_ms": median(one[kind] for one in rounds) / calls * 1000 for kind in KINDS},
        "ratio": median(ratios),
        "lowest_ratio": min(ratios),
        "highest_ratio": max(ratios),
        "ratio_to_tuned_bare": median(one["ours"] / one["tuned_bare"] for one in rounds),
    }
