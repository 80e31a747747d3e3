import datetime
import random
from dataclasses import replace
from fractions import Fraction

import pytest

from inquiry_eval.datasets.files.rows import equation_from, to_row
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError

RANGES = {"m": (1, 5), "a": (Fraction(-1, 2), 2)}


def newton(**columns):
    return equation_from({"equation": "F = m*a", **columns})


def test_only_the_equation_is_required():
    equation = equation_from("m*a")
    assert (equation.name, equation.text, equation.inputs) == ("", "y = m*a", ("a", "m"))
    assert equation_from(equation) is equation


@pytest.mark.parametrize(
    "ranges",
    [
        "m=1..5; a=-0.5..2",
        "m=1..5, a=-0,5..2",
        "m=1..5 a=-1/2..2",
        "m: 1-5\na: −0.5 to 2",
        "m in [1,5], a ∈ (-0.5, 2)",
        "m [1; 5]; a [-0,5; 2]",
        "1 < m < 5, -0.5 ≤ a ≤ 2",
        '{"m": [1, 5], "a": [-0.5, 2]}',
        "{'m': (1, 5), 'a': (-0.5, 2)}",
        "{m: [1, 5], a: [-0.5, 2]}",
        ["m=1..5", "a=-0.5..2"],
        {"m": "1:5", "a": {"Min": -0.5, "Max": 2}, "of_another_row": None},
        [{"name": "m", "low": 1, "high": 5}, {"name": "a", "range": [-0.5, 2]}],
        [("m", [1, 5]), ("a", [-0.5, 2])],
        [[1, 5], [-0.5, 2]],
        [(1, 5), (-0.5, 2)],
    ],
)
def test_ranges(ranges):
    assert newton(inputs="m, a", ranges=ranges).ranges == RANGES


@pytest.mark.parametrize(
    "columns",
    [
        {"inputs": "m=1..5; a=-0.5..2"},
        {"inputs": {"m": [1, 5], "a": "-0.5..2"}},
        {"Variables": {"F": "force", "m": {"range": [1, 5], "unit": "kg"}, "a": {"low": -0.5, "high": 2}}},
        {"inputs": "['m' 'a']", "m_low": 1, "m max": 5, "range_a": "-0.5..2"},
        {"INPUTS": "m a", "M_LOW": 1, "M_HIGH": 5, "aMin": -0.5, "aMax": 2},
        {"inputs": ["m", "a"], "low": [1, -0.5], "high": [5, 2]},
        {"inputs": "m a", "ranges": "1..5", "a_range": [-0.5, 2]},
        {"Var 2": "a", "var2_min": "-0,5", "var2_max": 2, "Var 1": "m", "Var 1 Range": "1..5"},
    ],
)
def test_layouts_keep_the_listed_order(columns):
    equation = newton(**columns)
    assert (equation.inputs, equation.ranges) == (("m", "a"), RANGES)


@pytest.mark.parametrize(
    "columns",
    [
        {"descriptions": "F: force; m: mass, in kg"},
        {"Description": "F = force, m = mass, in kg"},
        {"descriptions": "F (force), m (mass, in kg)"},
        {"descriptions": ["F: force", "m: mass, in kg"]},
        {"inputs": "m a", "descriptions": ["mass, in kg", ""], "F_DESCRIPTION": "force"},
        {"descriptions": {"F": "force", "m": "mass, in kg", "a": None}},
        {"output description": "force", "m_description": "mass, in kg"},
        {"output": {"name": "F", "description": "force"}, "inputs": [{"m": "mass, in kg"}, "a"]},
    ],
)
def test_descriptions(columns):
    assert newton(**columns).descriptions == {"F": "force", "m": "mass, in kg"}


def test_an_unused_input_stays_and_the_output_is_no_input():
    assert newton(inputs="z; m; a").inputs == ("z", "m", "a")
    assert newton(symbols=["F", "m", "a"]).inputs == ("m", "a")
    assert equation_from({"equation": "m*a = F", "variables": "F m a"}).inputs == ("m", "a")


def test_notes_counts_and_marks_for_blank_change_nothing():
    extras = {"description": "Newton: law 2", "variables": 7, "n_inputs": 2, "ranges": "N/A", "output": "NA"}
    assert newton(**extras, source="book", inputs=float("nan")) == newton()


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("E = ½·m·v²", "E = (1/2)*m*v^2"),
        ("y = 0,5*x1 + 1,25", "y = 0.5*x1 + 1.25"),
        ("y = max(1,2*x)", "y = max(1, 2*x)"),
        ("=-m*g", "-m*g"),
        ("'-m*g", "-m*g"),
        ("=2*PI()*SQRT(r)", "2*pi*sqrt(r)"),
        ("sin x", "sin(x)"),
        ("y = div(1,2*x)", "y = 1/(2*x)"),
        ("y = 1.250*x", "y = 1.25*x"),
        ("y = |a| - |b - c|", "y = abs(a) - abs(b - c)"),
        ("y = a*| b |*c", "y = a*abs(b)*c"),
        ("y = 2|x| + k", "y = 2*abs(x) + k"),
        (r"y = k\left|x\right| - 1", "y = k*abs(x) - 1"),
    ],
)
def test_formulas_as_typed(typed, clean):
    assert equation_from(typed) == Equation.parse(clean)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (3, "not the int 3"),
        ({"name": "a"}, "no 'equation'.* among: name"),
        ("My equations", "is not an equation"),
        ("#NAME?", "a spreadsheet tried to compute it"),
        ("y = 1,000*x", "decimals or thousands"),
        ("y = 12.000*x", "decimals or thousands"),
        ("y = __import__('os')", "cannot read the equation"),
    ],
)
def test_bad_items(item, message):
    with pytest.raises(InquiryError, match=message):
        equation_from(item)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"formula": "V = I*R"}, "both 'equation' and 'formula'"),
        ({"rnages": "m=1..5"}, "did you mean 'ranges'"),
        ({"rnages": "1..5"}, "did you mean 'ranges'"),
        ({"rnages": "1, 5"}, "did you mean 'ranges'"),
        ({"ranges": "m=5"}, "range of m must have a low and a high"),
        ({"ranges": "m=1..5; m=2..3"}, "m has two different ranges"),
        ({"ranges": "q=1..5"}, "range for q"),
        ({"q_low": 1, "q_high": 5}, "range for q"),
        ({"ranges": "m=1..12.000"}, "write 12000 for thousands, or 12.0000 for decimals"),
        ({"inputs": {"a": None, "m": {"range": "1..2.500"}}}, "decimals or thousands"),
        ({"digits": 7}, "digits cannot be .*7.* 6"),
        ({"enforce ranges": "perhaps"}, "enforce_ranges cannot be"),
        ({"ranges": datetime.datetime(2024, 1, 5)}, "into a date"),
        ({"ranges": [[1, 5], [1, 5]]}, "needs a list of inputs"),
        ({"m_low": "(1.5)", "m_high": 3}, "may mean a negative number"),
        ({"inputs": "m"}, "'a' is not one of the variables"),
        ({"inputs": {"m": {"rnge": [1, 2]}}}, "unknown key 'rnge'"),
        ({"descriptions": "the second law"}, "write descriptions as"),
        ({"v1_name": "", "v1_low": 1, "v1_high": 2}, "v1 columns has no name"),
    ],
)
def test_bad_cells(columns, message):
    with pytest.raises(InquiryError, match=message):
        newton(**columns)


@pytest.mark.parametrize(
    "equation",
    [
        Equation.parse("y = -A/(B - C) + 2.5"),
        replace(Equation.parse("y = 2*x", ranges={"x": (1, 2)}), digits=4, enforce_ranges=True),
        Equation.parse("NA = max(n, 1.5)*sin(pi)", inputs=["pi", "unused", "n"], name="a, b"),
        Equation.parse(
            "y = low*high + name",
            descriptions={"y": 'a "b"; c: é', "low": "none"},
            ranges={"low": ("1/3", "2*pi"), "high": ("1e-30", "1.125"), "name": (1, 2)},
        ),
    ],
)
def test_rows_read_back(equation):
    assert equation_from(to_row(equation) | {"id": "7", "structure": "a*b", "variables": 3}) == equation


def test_a_heading_in_the_exact_case_wins():
    equation = equation_from({"equation": "F = M*m", "M_range": "1..2", "m_range": "3..4"})
    assert equation.ranges == {"M": (1, 2), "m": (3, 4)}


def test_a_heading_finds_a_variable_that_is_glued_to_pi():
    assert equation_from({"equation": "S = πr²", "R_LOW": 1, "R_HIGH": 2}).ranges == {"r": (1, 2)}


def test_columns_about_something_that_is_no_variable_are_notes():
    notes = {"eq_description": "Law 2", "Source Desc": "m: a book", "valid_range": "slow bodies"}
    assert newton(**notes) == newton()


def test_a_system_split_by_bars_is_never_one_formula():
    chance = random.Random(0)
    parts = ["-a*u", "- b * v", "u", "2", "(a - b)", "sin(u)", "u^2", "0.5*v", "|u|*a", "x_0 + 1"]
    for _ in range(300):
        system = chance.choice(["|", " | ", "| ", " |"]).join(chance.choices(parts, k=chance.randint(2, 5)))
        if "|u|" not in system or " | " in system:
            with pytest.raises(InquiryError, match="system of equations"):
                equation_from(system)


def test_listed_inputs_split_a_word():
    assert equation_from({"equation": "mgh", "inputs": "m g h"}).text == "y = m*g*h"


DRAG = {"expression": "rho*v**2/2", "symbols": ["F", "rho", "v"]}


@pytest.mark.parametrize(
    "columns",
    [
        {"symbol_properties": ["O", "V", "V"], "symbol_descs": ["the drag", "air's density", "speed"]},
        {
            "symbols": "['F' 'rho' 'v']",
            "symbol_properties": "['O' 'V' 'V']",
            "symbol_descs": "['the drag' \"air's density\"\n 'speed']",
        },
        {
            "symbols": "rho, v, F",
            "Roles": "input; input; output",
            "output": "F",
            "descriptions": "F: the drag; rho: air's density; v: speed",
        },
    ],
)
def test_a_role_marks_the_output_among_the_symbols(columns):
    equation = equation_from(DRAG | columns)
    assert (equation.text, equation.inputs) == ("F = rho*v**2/2", ("rho", "v"))
    assert equation.descriptions == {"F": "the drag", "rho": "air's density", "v": "speed"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "F is listed but is not in the formula, so it may be the output"),
        ({"kinds_of_symbol": ["out", "in", "in"]}, "may be the output"),
        ({"symbol_properties": ["O", "C", "V"]}, "the roles O, C, V must mark"),
        ({"symbol_properties": ["O", "V"]}, "must mark one"),
        ({"symbol_properties": ["O", "V", "V"], "output": "G"}, "both G and F"),
    ],
)
def test_symbols_that_may_hide_the_output_are_refused(columns, message):
    with pytest.raises(InquiryError, match=message):
        equation_from(DRAG | columns)


@pytest.mark.parametrize("text", ["f(x, z) = x*z", r"f\left(x, z\right) := x*z", "x*z == f"])
def test_a_list_of_variables_may_hold_an_output_that_the_equation_names(text):
    assert equation_from({"equation": text, "variables": "f, z, x"}).inputs == ("z", "x")


@pytest.mark.parametrize(
    "columns",
    [
        {"const_values": [9.81]},
        {"params": "a=9.81"},
        {"tolerence": "1%"},
        {"relTol": "0,01"},
        {"noise_level": 0.1},
        {"a": 9.81},
        {"a_value": 9.81},
        {"given": "a = 9.81 m/s^2"},
        {"fixed": '{"a": 9.81}'},
        {"settings": {"tolerance": 0.1}},
        {"condition": "0 < m <= 3"},
        {"M_TYPE": "whole"},
        {"v1_type": "int"},
        {"input_types": ["float", "int"]},
        {"inputs": [{"name": "a"}, {"name": "m", "type": "constant"}]},
        {"inputs": {"m": None, "a": {"value": 9.81}}},
    ],
)
def test_a_key_that_would_change_the_task_is_refused(columns):
    with pytest.raises(
        InquiryError, match=r"would change the task|has the type 'constant'|unknown key 'value'"
    ):
        newton(**columns)


@pytest.mark.parametrize(
    "columns",
    [
        {"constants": "", "tolerance": None, "params": [], "noise": "0"},
        {"n_constants": 2, "# parameters": 1, "has_constants": True, "const_description": "none fitted"},
        {"type": "mechanics", "level": 3, "solution_steps": 4, "p_value": 0.03},
        {"units": {"m": "kg"}, "m_unit": "kg", "example": "m = 2", "notes": "a = 9.81 on Earth"},
        {"m": [1.0, 2.0], "rearranged": "m = 1*F/a", "glossary": {"m": "mass"}},
        {"input_types": "m: float; a: real", "inputs": {"a": {"type": "float64"}, "m": None}},
    ],
)
def test_a_key_that_leaves_the_task_as_it_is_does_no_harm(columns):
    assert newton(**columns) == newton()
