"""What ships with the benchmark, registered as any plugin is."""

from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.kinds import EquationSet
from inquiry_eval.guides import paper
from inquiry_eval.guides.notebook import Guide
from inquiry_eval.plugins.hooks import hookimpl


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {
        "il": paper.il,
        "ao": paper.ao,
        "aot": paper.aot,
        "aot_control": paper.aot_control,
        "il_ver": paper.il_ver,
        "gil": paper.gil,
        "gil_step": paper.gil_step,
        "gil_strategy": paper.gil_strategy,
        "gil_reasoning": paper.gil_reasoning,
    }


@hookimpl
def inquiry_equation_sets() -> dict[str, EquationSet]:
    return SETS
