"""What ships with the benchmark, registered as any plugin is."""

from inquiry_eval import methods
from inquiry_eval.guidance import Guide
from inquiry_eval.registry.hooks import hookimpl
from inquiry_eval.sets.built_in import SETS
from inquiry_eval.sets.kinds import EquationSet


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {
        "il": methods.il,
        "ao": methods.ao,
        "aot": methods.aot,
        "aot_control": methods.aot_control,
        "il_ver": methods.il_ver,
        "gil": methods.gil,
        "gil_step": methods.gil_step,
        "gil_strategy": methods.gil_strategy,
        "gil_reasoning": methods.gil_reasoning,
    }


@hookimpl
def inquiry_equation_sets() -> dict[str, EquationSet]:
    return SETS
