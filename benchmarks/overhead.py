"""CPU for each model call, against a plain Inspect loop that sends the same messages to the same server."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolParams

from benchmarks.harness import exchanges, in_fresh_process, run, server
from inquiry_eval import Lab

ROUNDS, EPISODES = 3, 42

# For each episode, what the environment says at each call, and the tools on offer.
Script = tuple[list[str], list[dict[str, Any]]]
_SCRIPTS: list[Script] = []


@solver
def bare_loop() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.messages = []
        for text in _SCRIPTS[int(state.sample_id) - 1][0]:
            state.messages.append(ChatMessageUser(content=text))
            state.output = await get_model().generate(state.messages)
            state.messages.append(state.output.message)
        return state

    return solve


@solver
def tool_loop() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        texts, schemas = _SCRIPTS[int(state.sample_id) - 1]
        results = iter(texts[1:])

        def as_tool(schema: dict[str, Any]) -> Any:
            async def execute(**kwargs: Any) -> str:
                return next(results, "Recorded.")

            parameters = ToolParams.model_validate(schema["parameters"] | {"required": []})
            return ToolDef(execute, schema["name"], schema["description"], parameters).as_tool()

        state.messages, state.tools = [ChatMessageUser(content=texts[0])], list(map(as_tool, schemas))
        for _ in texts:
            state = await generate(state, tool_calls="single")
        return state

    return solve


def _cpu(url: str, guide: str, protocol: str, scripts: list[Script], is_ours: bool) -> float:
    """The CPU time of one side's run. A small run before it pays for the imports."""
    _SCRIPTS[:] = scripts
    options = {"model": "vllm/scripted", "model_base_url": url, "max_connections": 20}
    for limit in (2, EPISODES):
        if is_ours:
            cpu, _, _ = run(f"inquiry_eval/{guide}", task_args={"protocol": protocol}, limit=limit, **options)
        else:
            loop = tool_loop() if protocol == "tools" else bare_loop()
            cpu, _, _ = run(
                Task([Sample(input="bare") for _ in scripts], solver=loop), limit=limit, **options
            )
    return cpu


def _figures(url: str, guide: str, protocol: str) -> dict[str, float]:
    lab = Lab(guide, protocol=protocol)
    tools = [lab.conversation(problem).tools for problem in lab.problems[:EPISODES]]
    scripts = list(zip(exchanges("novice", EPISODES, guide=guide, protocol=protocol), tools, strict=True))
    calls = sum(len(texts) for texts, _ in scripts)
    # Side by side, since a shared machine's speed drifts by a fifth from one minute to the next.
    with ThreadPoolExecutor(2) as pool:
        measured = partial(in_fresh_process, _cpu, url, guide, protocol, scripts)
        rounds = [tuple(pool.map(measured, (True, False))) for _ in range(ROUNDS)]
    ratios = [ours / bare for ours, bare in rounds]
    return {
        f"{guide}_{protocol}_calls": calls,
        f"{guide}_{protocol}_ours_ms": median(ours for ours, _ in rounds) / calls * 1000,
        f"{guide}_{protocol}_bare_ms": median(bare for _, bare in rounds) / calls * 1000,
        f"{guide}_{protocol}_ratio": median(ratios),
        f"{guide}_{protocol}_lowest_ratio": min(ratios),
        f"{guide}_{protocol}_highest_ratio": max(ratios),
    }


def measure() -> dict[str, float]:
    with server("novice") as url:
        return _figures(url, "gil", "text") | _figures(url, "il", "text") | _figures(url, "gil", "tools")
