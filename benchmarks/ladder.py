"""The CPU time to draw equations of the ladder's top level, and to grade right answers there."""

import time

import sympy

from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.ladder.grammar import TOP_LEVEL
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.grading import Grade

_GRADED = 5


def _forms(equation: Equation) -> dict[str, str]:
    """The text is our own, so SymPy may read it."""
    formula = equation.text.partition(" = ")[2]
    expression = sympy.sympify(formula, {name: sympy.Symbol(name) for name in equation.inputs})
    above, below = sympy.fraction(sympy.together(expression))
    return {"as_drawn": formula, "expanded": f"({sympy.expand(above)})/({sympy.expand(below)})"}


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
        equations = SETS[name].select([TOP_LEVEL], 20, 0)
        figures[f"{name}_draw_s"] = time.process_time() - start
        equations[-1].grade(equations[-1].text + " + 1")  # pays for imports
        answers = [(equation, _forms(equation)) for equation in equations[:_GRADED]]
        for form in ("as_drawn", "expanded"):
            figures[f"{name}_{form}_ms"] = max(_grading_ms(one, forms[form]) for one, forms in answers)
    return figures
