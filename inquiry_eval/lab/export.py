"""Equation sets as Hugging Face datasets."""

from typing import TYPE_CHECKING, Any

from inquiry_eval.datasets.files.rows import to_row
from inquiry_eval.lab.lab import Lab

if TYPE_CHECKING:
    from datasets import Dataset


def equation_dataset(equations: str = "core", **arguments: Any) -> "Dataset":
    """Returns the equations of a task as a dataset, in order. Once saved, `-T equations=` reads it back.

    Args:
        equations: The name of a set, or a source of equations.
        **arguments: Any other task arguments, such as `variables` or `split`.
    """
    from datasets import Dataset

    return Dataset.from_list(
        [
            {"id": problem.id, **to_row(problem.equation)}
            | {"structure": problem.equation.structure, "variables": len(problem.equation.inputs)}
            for problem in Lab(equations=equations, **arguments).problems
        ]
    )
