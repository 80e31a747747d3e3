"""Inspect's own ReAct agent, playing under whichever guide the task has.

inspect eval inquiry_eval/gil --solver solvers/react.py --model MODEL
"""

from inspect_ai.agent import as_solver, react
from inspect_ai.solver import Solver, solver

from inquiry_eval import episode_tools, while_playing


@solver
def react_agent() -> Solver:
    # The episode has its own `finish`, and its first message holds the rules.
    return as_solver(react(prompt=None, tools=[episode_tools()], submit=False, on_continue=while_playing))
