from fractions import Fraction
from math import isnan

import pytest
from expanding import expansions
from playing import record_of
from timelines import timeline_of

from inquiry_eval import Equation, Finish
from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.analysis.partial_credit import compare_terms, prediction
from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.equations.answers.reading import read_answer
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.numeric.floats import fixed_points, values_at
from inquiry_eval.equations.syntax.tree import plain


def in_range(text, low=2, high=9):
    return Equation.parse(text, inputs="ABC", ranges=dict.fromkeys("ABC", (low, high)))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("C + B*A", 1),
        ("1.009*(A*B + C)", 1),
        ("1.011*(A*B + C)", 0),
        ("(A + 10**20)*B - 10**20*B + C", 1),
        ("sqrt(-A)", 0),
        ("A/0", 0),
        ("9**1000*A", 0),
        ("what?", 0),
        (None, 0),
    ],
)
def test_prediction(answer, expected):
    assert prediction(in_range("D = A*B + C"), answer) == expected


def test_prediction_is_the_share_of_the_range_where_the_answer_is_close():
    # It is within 1% up to A = 5.05, which is 0.505 of the range.
    truth = in_range("D = A*B*C", 0, 10)
    share = prediction(truth, "min(A, 5)*B*C")
    assert share == pytest.approx(0.505, abs=0.12)
    assert prediction(truth.renamed({"A": "z", "B": "b", "C": "a", "D": "y"}), "min(z, 5)*b*a") == share


def test_prediction_needs_every_range_and_skips_where_the_truth_is_undefined():
    assert isnan(prediction(Equation.parse("D = A*B", ranges={"A": (1, 2)}), "A*B"))
    assert isnan(prediction(Equation.parse("D = A*B"), None))
    assert prediction(in_range("D = sqrt(A - B) + C"), "1.001*(sqrt(A - B) + C)") == 1


@pytest.mark.parametrize("name", ["ladder", "ladder_functions"])
def test_floating_point_values_are_the_exact_ones(name):
    others = [in_range("D = max(A, B, 4)*pi + atan(C)**B - abs(A - C)/cosh(B) + tan(A)*tanh(B)")]
    for equation in [*SETS[name].select([6], 3, 0), *others]:
        points = fixed_points(equation.inputs, equation.ranges, {})
        values = values_at(equation.expression, points)
        for index in range(5):
            point = {name: Fraction(points[name][index]) for name in equation.inputs}
            assert all(low <= point[name] <= high for name, (low, high) in equation.ranges.items())
            assert values[index] == pytest.approx(float(evaluate(equation.expression, point)), rel=1e-9)


@pytest.mark.parametrize(
    ("truth", "answer", "found"),
    [
        ("A*B + C", "B*A - C", ["A*B"]),
        ("A*B - C", "2*A*B - C", ["-C"]),
        ("A*B - C", "A*B + A*B - C", ["-C"]),
        ("A*B + A*C + B", "A*(C + B)", ["A*B", "A*C"]),
        ("A*(B + C) + B", "C*A + A*B + 7", ["A*(B + C)"]),
        ("A*(B + C) + B", "A*B + 2*A*C + B", ["B"]),
        ("(A + B)**2 + C", "A**2 + 2*A*B + B**2", ["(A + B)**2"]),
        ("A/B + C", "(A + 2*B*C)/B", ["A/B"]),
        ("A/(B + C) + C", "2*A/(2*C + 2*B)", ["A/(B + C)"]),
        ("sqrt(A - B) + sin(C)", "sqrt(A - B) + cos(C)", ["sqrt(A - B)"]),
        ("min(A, 100)*B + C", "A*B + C", ["C"]),
        ("A*B + C", "A/0 + sqrt(-1 - B*B)", []),
        ("A*B + C", "(A + B + C + 1)**90 + C", ["C"]),
        ("(A + B)**3 + C", "(((A + B + C + 1)**3)**3)**3*sin(C) + (B + A)**3", ["(A + B)**3"]),
    ],
)
def test_terms_are_found_however_they_are_bracketed(truth, answer, found):
    terms = compare_terms(Equation.parse(f"D = {truth}"), read_answer(answer, "ABC", "D"))
    assert list(map(plain, terms.found)) == found


def test_a_large_term_is_found_when_it_is_multiplied_out():
    term = "(A + B + 2*C + A*B)**3*(A - sin(C))"
    answer = read_answer(expansions(Equation.parse(term))[1] + " + 2*C", "ABC", "D")
    terms = compare_terms(Equation.parse(f"D = {term} + C"), answer)
    assert (list(map(plain, terms.found)), list(map(plain, terms.missed))) == ([term], ["C"])


def test_the_diagnosis_gives_both_and_lists_the_terms():
    truth = in_range("D = 1000*A*B + C")
    record = record_of(truth, Finish("D = 1000*A*B"))
    found = diagnose(record)
    assert (found.values["prediction"], found.values["terms_found"]) == (1, 1 / 2)
    lines = [" ".join(line.split()) for line in timeline_of(record).splitlines()]
    assert {"Terms found 1000*A*B", "Terms missed C"} <= set(lines)
    silent = diagnose(record_of(truth)).values
    assert (silent["prediction"], silent["terms_found"]) == (0, 0)
