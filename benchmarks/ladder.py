"""The CPU time to draw equations of the ladder's top level, and to grade right answers there."""

import time
from statistics import median

from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.ladder.grammar import TOP_LEVEL
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.grading import Grade
from tests.expanding import expansions

_DRAWN, _GRADED = 20, 10


def _grading_ms(equation: Equation, answer: str) -> float:
    start = time.process_time()
    grade, reason = equation.grade_with_reason(answer)
    elapsed = time.process_time() - start
    if grade is not Grade.CORRECT:
        raise RuntimeError(f"A right answer to {equation.name} was graded {grade}: {reason}")
    return elapsed * 1000


def measure() -> dict[str, float]:
    figures = {}
    for name in ("ladder", "ladder_functions"):
        start = time.process_time()
        equations = SETS[name].select([TOP_LEVEL], _DRAWN, 0)
        figures[f"{name}_draw_s"] = time.process_time() - start
        equations[-1].grade(equations[-1].text + " + 1")  # pays for imports
        answers = [(one, form) for one in equations[:_GRADED] for form in expansions(one)]
        times = [_grading_ms(equation, answer) for equation, answer in answers]
        figures |= {f"{name}_median_ms": median(times), f"{name}_slowest_ms": max(times)}
    return figures
