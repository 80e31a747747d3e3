"""The top of the ladder, in the forms that a computer algebra system gives."""

import pytest
from expanding import expansions

from inquiry_eval import Grade, grade, limits
from inquiry_eval.datasets.built_in import SETS


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ladder", "ladder_functions"])
def test_level_64_is_graded_exactly_when_multiplied_out(name):
    for equation in SETS[name].select([64], 2, 0):
        for answer in expansions(equation):
            assert equation.grade(answer) is Grade.CORRECT
            assert equation.grade(f"{answer} + 1e-60") is Grade.INCORRECT


def test_the_deepest_formula_is_graded():
    def nested(innermost):
        depth = limits.EXPRESSION_DEPTH - 2
        return "1 + B*sqrt(" * depth + innermost + ")" * depth

    assert grade(nested("A*A"), nested("A**2"), "AB", "D") is Grade.CORRECT
    assert grade(nested("exp(0)*A*A"), nested("A**2"), "AB", "D") is Grade.CORRECT
    assert grade(nested("A"), nested("A**2"), "AB", "D") is Grade.INCORRECT
