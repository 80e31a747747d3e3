"""Seeded equations with functions, rewritten into equal and unequal forms."""

import random

import pytest

from inquiry_eval import Equation, Grade

# A form, an equal one, and unequal ones. {u} and {v} are any real parts, and {p} is a positive one.
RULES = [
    ("1/cosh({u})**2", "1 - tanh({u})**2", ["1 - tanh({u})", "1/cosh({u})"]),
    ("1/(1 + exp(-{u}))", "(1 + tanh({u}/2))/2", ["(1 + tanh({u}))/2"]),
    ("exp({u} + {v})", "exp({u})*exp({v})", ["exp({u}) + exp({v})", "exp({u} + {v} + 1e-70)"]),
    ("sin({u} + {v})", "sin({u})*cos({v}) + cos({u})*sin({v})", ["sin({u})*cos({v}) - cos({u})*sin({v})"]),
    ("cos(2*{u})", "1 - 2*sin({u})**2", ["2*sin({u})**2 - 1"]),
    ("cos({u})", "sin({u} + pi/2)", ["sin({u} + 1.5707963267948966192313216916397514420985846996876)"]),
    ("sin(exp({u} + {v}))", "sin(exp({u})*exp({v}))", ["sin(exp({u})*exp({v}) + 1e-30)"]),
    ("sinh({u})", "(exp({u}) - exp(-{u}))/2", ["exp({u})/2"]),
    ("asinh({u})", "log({u} + sqrt({u}**2 + 1))", ["log({u} + sqrt({u}**2 + 2))"]),
    ("atan({u})", "asin({u}/sqrt(1 + {u}**2))", ["asin({u}/sqrt(2 + {u}**2))"]),
    ("log({p}**3)", "3*log({p})", ["log({p})**3", "3*log10({p})"]),
    ("sqrt({p})", "exp(log({p})/2)", ["{p}**0.500000000001"]),
    ("2**{u}", "exp({u}*log(2))", ["exp({u}*0.6931471805599453)"]),
    ("max({u}, {v})", "({u} + {v} + abs({u} - {v}))/2", ["({u} + {v} + abs({u} - {v}))/3"]),
    ("{u}", "log(exp({u}))", ["{u} + exp(-900 - {v}**2)"]),
]
# Rewritings that are wrong only where an input is negative or far out, which ranges of 1 to 5 exclude.
WRONG_ONLY_OUT_OF_RANGE = ["abs(A)", "sqrt(A**2)", "min(A, 1e4)", "max(A, -300)", "1e6*atan(tan(A/1e6))"]
PARTS = ["A", "A*B", "A/B", "A - 2*C", "A*B*C", "A + sin(B)", "A*cos(C)", "A**2 - B", "A*sqrt(1 + C**2)"]
OTHER_PARTS = ["B", "C/3", "B*C", "C - B", "atan(B)"]
SURROUNDINGS = ["{}", "C + {}", "B*{}", "{}/(1 + C**2)", "atan({}) - B", "exp(-B)*{} + 7"]


def rewritings(seed):
    choose = random.Random(seed).choice
    form, equal, unequal = RULES[seed % len(RULES)]
    u, v, around = choose(PARTS), choose(OTHER_PARTS), choose(SURROUNDINGS)
    parts = {"u": f"({u})", "v": f"({v})", "p": f"(1 + ({u})**2)"}
    return [around.format(f"({one.format(**parts)})") for one in (form, equal, choose(unequal))]


def check_both_verdicts(seed):
    form, equal, unequal = rewritings(seed)
    if seed % 2:
        form, equal = equal, form
    ranges = dict.fromkeys("ABC", (1, 5)) if seed % 4 < 2 else None
    truth = Equation.parse(form, inputs="ABC", ranges=ranges)
    assert truth.grade(equal) is Grade.CORRECT, (form, equal)
    assert truth.grade(unequal) is Grade.INCORRECT, (form, unequal)
    assert Equation.parse(unequal, inputs="ABC", ranges=ranges).grade(equal) is Grade.INCORRECT, unequal


@pytest.mark.parametrize("seed", range(4 * len(RULES)))
def test_equal_forms_are_correct_and_unequal_ones_are_not(seed):
    check_both_verdicts(seed)


@pytest.mark.slow
def test_many_more_rewritings():
    for seed in range(100, 190):
        check_both_verdicts(seed)


@pytest.mark.parametrize("seed", range(2 * len(RULES)))
def test_a_difference_out_of_range_counts_only_without_ranges(seed):
    form, equal, _ = rewritings(seed)
    changed = f"{equal} + A - {WRONG_ONLY_OUT_OF_RANGE[seed % len(WRONG_ONLY_OUT_OF_RANGE)]}"
    assert Equation.parse(form, inputs="ABC", ranges={"A": (1, 5)}).grade(changed) is Grade.CORRECT, changed
    assert Equation.parse(form, inputs="ABC").grade(changed) is Grade.INCORRECT, changed
