"""Can a language model discover a hidden equation by experiment?

These names are the public API. Each loads on first use, since Inspect imports this package on every eval.
"""

# ruff: noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inquiry_eval.episode.engine import Episode
    from inquiry_eval.equations.equation import Equation
    from inquiry_eval.equations.grading import Grade, grade
    from inquiry_eval.errors import InquiryError
    from inquiry_eval.evals.logs import episode_record
    from inquiry_eval.evals.solver import episode_solver
    from inquiry_eval.guidance import Ask, Guide, Move, Notebook, Refute, Run, Verify
    from inquiry_eval.lab.checks import check
    from inquiry_eval.lab.export import equation_dataset
    from inquiry_eval.lab.lab import Lab
    from inquiry_eval.methods import (
        ao,
        aot,
        aot_control,
        gil,
        gil_reasoning,
        gil_step,
        gil_strategy,
        il,
        il_ver,
    )
    from inquiry_eval.registry.hooks import hookimpl
    from inquiry_eval.report.frames import episodes_frame, steps_frame
    from inquiry_eval.steps import (
        Calculate,
        Finish,
        Hypothesis,
        Note,
        Observation,
        Set,
        Thought,
        Unusable,
        Verdict,
    )

_HOMES = {
    "errors": ["InquiryError"],
    "equations.grading": ["Grade", "grade"],
    "equations.equation": ["Equation"],
    "steps": [
        "Calculate",
        "Finish",
        "Hypothesis",
        "Note",
        "Observation",
        "Set",
        "Thought",
        "Unusable",
        "Verdict",
    ],
    "guidance": ["Ask", "Guide", "Move", "Notebook", "Refute", "Run", "Verify"],
    "methods": [
        "ao",
        "aot",
        "aot_control",
        "gil",
        "gil_reasoning",
        "gil_step",
        "gil_strategy",
        "il",
        "il_ver",
    ],
    "episode.engine": ["Episode"],
    "registry.hooks": ["hookimpl"],
    "lab.lab": ["Lab"],
    "lab.checks": ["check"],
    "lab.export": ["equation_dataset"],
    "evals.solver": ["episode_solver"],
    "evals.logs": ["episode_record"],
    "report.frames": ["episodes_frame", "steps_frame"],
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
