"""CPU for each model call, against a bare Inspect loop that sends the same messages to the same server."""

from statistics import median

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from benchmarks.harness import exchanges, in_fresh_process, run, server

EPISODES, ROUNDS = 60, 3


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


def _cpu(url: str, scripts: list[list[str]] | None) -> float:
    """Ours, or with `scripts` the bare loop's. A first small run pays for imports."""
    _SCRIPTS[:] = scripts or []
    for limit in (3, EPISODES):
        task = (
            Task([Sample(input="bare") for _ in scripts], solver=bare_loop())
            if scripts
            else "inquiry_eval/gil"
        )
        cpu, _, _ = run(task, model="vllm/scripted", model_base_url=url, limit=limit, max_connections=20)
    return cpu


def measure() -> dict[str, float]:
    scripts = exchanges("novice", EPISODES)
    calls = sum(map(len, scripts))
    with server("novice") as url:
        rounds = [[in_fresh_process(_cpu, url, kind) for kind in (None, scripts)] for _ in range(ROUNDS)]
    ratios = [ours / bare for ours, bare in rounds]
    return {
        "calls": calls,
        "ours_ms": median(ours for ours, _ in rounds) / calls * 1000,
        "bare_ms": median(bare for _, bare in rounds) / calls * 1000,
        "ratio": median(ratios),
        "lowest_ratio": min(ratios),
        "highest_ratio": max(ratios),
    }
