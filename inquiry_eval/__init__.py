"""Can a language model discover a hidden equation by experiment?

These names are the public API. Each loads on first use, since Inspect imports this package on every eval.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inquiry_eval.environment.engine import Episode as Episode
    from inquiry_eval.equations.equation import Equation as Equation
    from inquiry_eval.equations.grading import Grade as Grade, grade as grade
    from inquiry_eval.errors import InquiryError as InquiryError
    from inquiry_eval.guides.moves import (
        Ask as Ask,
        Consult as Consult,
        Move as Move,
        Poll as Poll,
        Refute as Refute,
        Run as Run,
        Submit as Submit,
        Verify as Verify,
    )
    from inquiry_eval.guides.notebook import Guide as Guide, Notebook as Notebook
    from inquiry_eval.guides.paper import (
        ao as ao,
        aot as aot,
        aot_control as aot_control,
        gil as gil,
        gil_reasoning as gil_reasoning,
        gil_step as gil_step,
        gil_strategy as gil_strategy,
        il as il,
        il_ver as il_ver,
    )
    from inquiry_eval.inspect_ext.logs import episode_record as episode_record
    from inquiry_eval.inspect_ext.playing.solver import episode_solver as episode_solver
    from inquiry_eval.inspect_ext.playing.tools import (
        episode_tools as episode_tools,
        while_playing as while_playing,
    )
    from inquiry_eval.lab.checks import check as check
    from inquiry_eval.lab.export import equation_dataset as equation_dataset
    from inquiry_eval.lab.lab import Lab as Lab
    from inquiry_eval.plugins.hooks import hookimpl as hookimpl
    from inquiry_eval.report.data.frames import episodes_frame as episodes_frame, steps_frame as steps_frame
    from inquiry_eval.steps import (
        Advice as Advice,
        Calculate as Calculate,
        Finish as Finish,
        Hypothesis as Hypothesis,
        Note as Note,
        Observation as Observation,
        Polled as Polled,
        Set as Set,
        Thought as Thought,
        ToolUse as ToolUse,
        Unusable as Unusable,
        Verdict as Verdict,
    )
    from inquiry_eval.training.env import Env as Env

_HOMES = {
    "errors": ["InquiryError"],
    "equations.grading": ["Grade", "grade"],
    "equations.equation": ["Equation"],
    "steps": [
        "Advice",
        "Calculate",
        "Finish",
        "Hypothesis",
        "Note",
        "Observation",
        "Polled",
        "Set",
        "Thought",
        "ToolUse",
        "Unusable",
        "Verdict",
    ],
    "guides.moves": ["Ask", "Consult", "Move", "Poll", "Refute", "Run", "Submit", "Verify"],
    "guides.notebook": ["Guide", "Notebook"],
    "inspect_ext.playing.tools": ["episode_tools", "while_playing"],
    "guides.paper": [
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
    "environment.engine": ["Episode"],
    "plugins.hooks": ["hookimpl"],
    "training.env": ["Env"],
    "lab.lab": ["Lab"],
    "lab.checks": ["check"],
    "lab.export": ["equation_dataset"],
    "inspect_ext.playing.solver": ["episode_solver"],
    "inspect_ext.logs": ["episode_record"],
    "report.data.frames": ["episodes_frame", "steps_frame"],
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
