"""Grades on the grid, against brute force at all million points."""

from random import Random

import numpy as np
import pytest
from regime_answers import AT_MOST, NEARLY_LAW, SAME_LAW, WORLD, chained, listed, nested, summed

from inquiry_eval.equations.numeric.floats import values_at
from inquiry_eval.regimes.drawing import draw
from inquiry_eval.regimes.world import Regimes

LINE = np.arange(1.0, 101)
EVERY_POINT = dict(zip("ABC", np.ix_(LINE, LINE, LINE), strict=True))


@pytest.mark.parametrize("level", [1, 3, pytest.param(12, marks=pytest.mark.slow)])
def test_the_grade_is_that_of_brute_force(level):
    random, grades = Random(level), []
    at_most = [form for form in AT_MOST if "0.1" not in form]  # brute force is in floating point
    for key in range(2):
        world = Regimes.of(draw(level, "grading", key))
        truth = values_at(world.expression, EVERY_POINT)
        answers = [
            *(form(world, random) for form in (listed, chained, summed)),
            nested(world, random, at_most, SAME_LAW),
            nested(world, random, at_most, moved=(random.randrange(level), random.choice([-1, 1]))),
            nested(world, random, laws=[*SAME_LAW[:2], *NEARLY_LAW]),
        ]
        for answer in answers:
            is_same = (abs(values_at(world.read(answer), EVERY_POINT) - truth) < 1e-7).all()
            grades.append(world.grade(answer))
            assert grades[-1] == ("correct" if is_same else "incorrect"), answer
    assert set(grades) == {"correct", "incorrect"}


def test_at_the_top_level_every_form_is_right_and_every_slip_by_one_is_wrong():
    random, world = Random(0), Regimes.of(draw(32, "grading"))
    for answer in [*(form(world, random) for form in (listed, chained, summed)), world.text]:
        assert world.grade(answer) == "correct"
    assert world.grade(nested(world, random, AT_MOST, SAME_LAW)) == "correct"
    for boundary in range(32):
        assert world.grade(nested(world, random, moved=(boundary, (-1) ** boundary))) == "incorrect"


@pytest.mark.parametrize(
    ("answer", "grade"),
    [
        ("A - B/C if A >= 41 else A*B + C", "correct"),
        ("A*B + C if A*0.3 <= 12 else A - B/C", "correct"),
        ("A*B + C if A*0.3 < 12 else A - B/C", "incorrect"),
        ("A*B + C if sqrt(A*B)*sqrt(B) <= sqrt(40)*B else A - B/C", "correct"),
        ("A*B + C if log(A) < log(40) else A - B/C", "incorrect"),
        ("A*B + C if cbrt(A*B*C) > 0 and A < 41 else A - B/C", "correct"),
        ("A*B + C + sin(pi*A) if A < 41 else A - sqrt(B**2)/C", "correct"),
        ("A*B + C + sin(pi*A/2) if A < 41 else A - B/C", "incorrect"),
        ("A*B + C + exp(B) - exp(B) if A < 41 else A - B/C", "correct"),
        ("A*B + C + (A**30 + 1) - A**30 - 1 if A < 41 else A - B/C", "correct"),
        (
            "A*B + C + 1e-30*max(0, 1 - abs(A - 7) - abs(B - 8) - abs(C - 9)) if A < 41 else A - B/C",
            "incorrect",
        ),
        ("A*B + C if A < 41 else (0 if A*B*C == 53*59*61 and A > B > C else A - B/C)", "incorrect"),
        ("A*B + C if A < 41 else (0 if A*B*C == 101 else A - B/C)", "correct"),
        ("A*B + C if A < 41 else (A - B/C)*(A - 40)/(A - 40)", "correct"),
        ("A*B + C if A < 41 else (A - B/C)*(A - 41)/(A - 41)", "incorrect"),
        ("A*B + C if A < 41 and 1/(B - C) < 2 else A - B/C", "incorrect"),
        ("A*B + C if A < 41 and (B == C or 1/(B - C) < 2) else A - B/C", "correct"),
        ("A*B + C when A <= 40; A - B/C when A >= 41", "correct"),
        ("A*B + C when A < 40; A - B/C when A > 40", "unreadable"),
        ("A*B + C", "incorrect"),
        ("7", "incorrect"),
    ],
)
def test_only_the_values_on_the_grid_count(answer, grade):
    assert WORLD.grade(answer) == grade
