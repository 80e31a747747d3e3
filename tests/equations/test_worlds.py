"""Simulators, tolerances, and formulas that are graded at the precision shown."""

import json
import math
from fractions import Fraction

import pytest

from inquiry_eval import Equation, InquiryError, Simulator, grade
from inquiry_eval.datasets.files.rows import equation_from, to_row
from inquiry_eval.equations.numeric.fitting import fits
from inquiry_eval.equations.syntax.numbers import Choice

PENDULUM = "T = 2*pi*sqrt(L/9.81)"


@pytest.mark.parametrize(
    ("truth", "answer", "expected"),
    [
        (PENDULUM, "2.006067*sqrt(L)", "correct"),
        (PENDULUM, "2.0060666807*sqrt(L)", "correct"),
        (PENDULUM, "sqrt(4.024304*L)", "correct"),
        (PENDULUM, "2.0061*sqrt(L)", "incorrect"),
        (PENDULUM, "2.006067*sqrt(L) + 1e-7*L**3", "incorrect"),
        (PENDULUM, "L + 1000000000*1.5*L - 1000000000*L*1.5", "incorrect"),
        ("y = x + 273.15", "x + 273.1501", "incorrect"),
        ("y = pi*x - 9.81*z/7", "3.141593*x - 1.401429*z", "correct"),
        ("y = 1.5*sin(2*pi*x)", "1.5*sin(6.283185*x)", "correct"),
        ("y = sqrt(x - 0.12345678)", "sqrt(x - 0.123457)", "correct"),
        ("y = x/9.81 if x > 2.5 else 0", "0.101937*x if x > 2.5 else 0", "correct"),
        ("y = x/9.81 if x > 2.5 else 0", "0.101937*x if x > 2.51 else 0", "incorrect"),
        ("y = 6.6743e-11*x/3", "2.22477e-11*x", "correct"),
        ("y = 2*pi*x", "6.283185*x", "incorrect"),
    ],
)
@pytest.mark.parametrize("has_ranges", [False, True])
def test_a_decimal_constant_is_graded_at_the_precision_shown(truth, answer, expected, has_ranges):
    ranges = dict.fromkeys(Equation.parse(truth).inputs, (0, 10)) if has_ranges else None
    assert Equation.parse(truth, ranges=ranges).grade(answer) == expected


def test_other_precisions():
    copied = "2.006067*sqrt(L)"
    assert (
        grade(copied, PENDULUM, ["L"], "T")
        == Equation.parse(PENDULUM, tolerance=0).grade(copied)
        == "incorrect"
    )
    assert equation_from({"equation": PENDULUM, "digits": 3}).grade("2.01*sqrt(L)") == "correct"
    loose = Equation.parse(PENDULUM, tolerance=0.01)
    assert [loose.grade(f"{scale}*sqrt(L)") for scale in (2, 1.98)] == ["correct", "incorrect"]


def test_a_tolerance_overlooks_no_case_of_the_truth():
    narrow = Equation.parse("y = 0 if 5 < x < 5.0001 else x", ranges={"x": (1, 9)}, tolerance=0.01)
    assert narrow.grade("x") == "incorrect"


def test_a_copied_constant_fits_the_data():
    circle, point = Equation.parse("y = 2*pi*r"), {"r": Fraction(100)}
    scales = ("6.283185", "6.283186", "6.28", "6.2832")
    found = [fits(circle.read(f"{scale}*r"), point, Fraction("628.318531"), 0) for scale in scales]
    assert found == [True, False, False, False]


def stack(height, blocks, kind):
    return None if height > 9 else height * blocks * {"oak": 2, "wet sand": -1}[kind]


def simulator(function=stack, **changes):
    inputs = {"height": (1, 10), "blocks": range(1, 6), "kind": ["oak", "wet sand"]}
    return Simulator(function, **{"inputs": inputs, "output": "load"} | changes)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('height*blocks*(2.01 if kind == "oak" else -1)', "correct"),
        ('height*blocks*(2.03 if kind == "oak" else -1)', "incorrect"),
        ('height*blocks*(2 if kind == "oak" else -1) if blocks < 5 else 0', "incorrect"),
        ('height*blocks*(2 if kind == "oak" else -1) + 0*sqrt(height - 2)', "incorrect"),
        ("2*height*blocks", "incorrect"),
        ("height*kind", "unreadable"),
    ],
)
def test_a_simulator_grades_the_same_from_its_log(answer, expected):
    stored = json.loads(json.dumps(simulator().to_json(), allow_nan=False))
    restored = Simulator.from_json(stored)
    assert simulator().grade(answer) == restored.grade(answer) == expected
    assert restored.to_json() == stored


def test_a_simulator_gets_floats_ints_and_names():
    got = []
    world = simulator(lambda **values: got.append(values) or 0.1).renamed(
        {"height": "A", "blocks": "B", "kind": "C", "load": "D"}
    )
    assert world.value_at({"A": Fraction(2), "B": Fraction(3), "C": Choice("OAK")}) == Fraction(1, 10)
    assert repr(got) == "[{'height': 2.0, 'blocks': 3, 'kind': 'oak'}]"


@pytest.mark.parametrize(
    ("function", "changes", "message"),
    [
        (stack, {"inputs": {"height": (1, 2)}}, "missing a required argument: 'blocks'"),
        (lambda x: x, {"inputs": {"x": [1, 2, 5]}}, "two numbers"),
        (lambda x: x, {"inputs": {"x": ["a", "A"]}}, "differ in more than letter case"),
        (lambda x: x, {"inputs": {"x": range(1)}}, "two or more"),
        (stack, {"tolerance": 5}, "0.01 for 1%"),
        (lambda x: math.log(x), {"inputs": {"x": (-2, -1)}}, r"failed at x=-1\.\d+\. ValueError"),
        (lambda x: "7", {"inputs": {"x": (1, 2)}}, "TypeError"),
        (lambda x: None, {"inputs": {"x": (1, 2)}}, "no value"),
    ],
)
def test_a_faulty_simulator_is_refused(function, changes, message):
    with pytest.raises(InquiryError, match=message):
        simulator(function, **changes).to_json()


@pytest.mark.parametrize(
    "row",
    [
        {"ranges": "n=1..9; s=ice, wood", "types": "n: integer", "constants": "g=9,81", "tolerance": "1%"},
        {"n_low": 1, "n_high": 9, "n_type": "int", "choices": "s: ice, wood", "Constants (SI)": "g: 9.81"},
        {"ranges": "1..9", "types": {"n": "whole"}, "choices": {"s": ["ice", "wood"]}},
        {"inputs": {"n": {"type": "integer", "range": [1, 9]}, "s": {"choices": ["ice", "wood"]}}},
        {"inputs": "n: int, s: categorical", "ranges": "n in [1, 9]; s in {ice, wood}"},
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        "F = n*g if s == ice else n",
        "F = Piecewise((n*g, s == 'ice'), (n, True))",
    ],
)
def test_files_give_constants_types_choices_and_a_tolerance(row, text):
    usual = {} if {"constants", "Constants (SI)"} & row.keys() else {"constants": {"g": 9.81}}
    world = equation_from({"equation": text, "tolerance": 0.01} | usual | row)
    assert (world.text, world.tolerance) == ('F = n*9.81 if s == "ice" else n', 0.01)
    assert world.choices == {"n": range(1, 10), "s": (Choice("ice"), Choice("wood"))}
    assert equation_from(to_row(world)) == Equation.from_json(world.to_json()) == world


@pytest.mark.parametrize(
    "text",
    [
        "y = x - 3 when x > 3; otherwise 0",
        "if x > 3: y = x - 3; else: y = 0",
        r"y(x) = \begin{cases} x - 3 & \text{if } x \ge 3 \\ 0 & x < 3 \end{cases}",
        "x - 3 if x > 3 else 0",
    ],
)
def test_a_users_formula_may_hold_conditions(text):
    world = equation_from(text)
    assert (world.inputs, world.output, world.grade("max(0, x - 3)")) == (("x",), "y", "correct")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"equation": "y = x if x > 3; 0 if x < 3"}, "none covers x = 3"),
        ({"equation": "y = m*a (N) if a > 3 else 0"}, "may be a unit"),
        ({"equation": "y = x if s == 'ice' else 0"}, "neither a variable nor a choice"),
        ({"constants": "g = 9.81 m/s^2"}, "needs a number"),
        ({"constants": {"G": 1}}, "the constant G is not in it"),
        ({"constants": "g"}, "names and values"),
        ({"tolerance": "tight"}, "a share such as"),
        ({"x_type": "int"}, "needs a range"),
        ({"x_type": "bool"}, "use real or integer"),
        ({"choices": {"x": [1, 2, 3]}}, "must be names"),
        ({"choices": {"x": ["a", "b"]}}, "can only be compared"),
    ],
)
def test_faulty_rows(row, message):
    with pytest.raises(InquiryError, match=message):
        equation_from({"equation": "y = g*x"} | row)
