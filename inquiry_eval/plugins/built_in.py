"""What ships with the benchmark, registered as any plugin is."""

from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.sets import EquationSet
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.guides.notebook import Guide
from inquiry_eval.plugins.hooks import hookimpl


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return GUIDES


@hookimpl
def inquiry_equation_sets() -> dict[str, EquationSet]:
    return SETS
