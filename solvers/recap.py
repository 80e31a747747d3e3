"""Puts a table of all the observations into each request that allows a hypothesis or a final answer.

If this helps a model, its trouble is finding the data in a long chat and not reasoning about them.

    inspect eval inquiry_eval/gil --solver solvers/recap.py --model MODEL
"""

from collections.abc import Iterator
from dataclasses import replace

from inspect_ai.solver import Solver, solver

from inquiry_eval import Ask, Finish, Guide, Hypothesis, Move, Notebook, episode_solver


def table(notebook: Notebook) -> str:
    rows = [[*notebook.inputs, notebook.output]]
    for seen in notebook.observations:
        numbers = [*seen.values.values(), seen.result]
        rows.append(["undefined" if number is None else f"{float(number):.15g}" for number in numbers])
    return "\n".join(" | ".join(row) for row in rows)


def with_recap(guide: Guide) -> Guide:
    def recapping(notebook: Notebook) -> Iterator[Move]:
        for move in guide(notebook):
            if isinstance(move, Ask) and move.kinds & {Hypothesis, Finish} and notebook.observations:
                move = replace(move, prompt=f"All the observations:\n{table(notebook)}\n\n{move.prompt}")
            yield move

    return recapping


@solver
def recap() -> Solver:
    return episode_solver(wrap=with_recap)
