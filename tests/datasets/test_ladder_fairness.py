"""Every rule of the ladder, checked from an equation's text by Python, NumPy, mpmath and SymPy alone."""

import ast
import copy
import re
from functools import cache

import numpy as np
import pytest
import sympy
from mpmath import iv

from inquiry_eval.datasets.built_in import SETS

FUNCTIONS = ("sqrt", "log", "exp", "sin", "cos")
RANGES = {"ladder": (2, 9), "ladder_functions": (1, 5)}
INPUTS = "ABCDEFGH"
SEED = 0
QUICK = {1: 15, 2: 8, 3: 8, 5: 4}
SLOW = {2: 40, 3: 40, 4: 20, 7: 10, 16: 4, 32: 2, 64: 2}
every_level = pytest.mark.parametrize(
    ("name", "level", "count"),
    [
        pytest.param(name, level, count, marks=marks)
        for name in RANGES
        for counts, marks in ((QUICK, ()), (SLOW, pytest.mark.slow))
        for level, count in counts.items()
    ],
)


@cache
def formulas(name, level, count):
    return [equation.text.split(" = ")[1] for equation in SETS[name].select([level], count, SEED)]


def computed(formula, library, point):
    with np.errstate(all="ignore"):
        return eval(formula, {name: getattr(library, name) for name in FUNCTIONS} | point)


def random_points(name, count):
    return dict(zip(INPUTS, np.random.default_rng(1).uniform(*RANGES[name], (8, count)), strict=True))


def has_pole(formula, name):
    try:
        value = computed(formula, iv, dict.fromkeys(INPUTS, iv.mpf(RANGES[name])))
    except (ValueError, ZeroDivisionError):
        return True
    return not abs(value).b < 1e30


def shortest_form(formula):
    """The fewest occurrences of inputs that cheap simplification reaches."""
    expression = computed(formula, sympy, {name: sympy.Symbol(name, positive=True) for name in INPUTS})
    rules = [sympy.factor_terms, sympy.powsimp, sympy.logcombine, sympy.together]
    if len(re.findall("[A-H]", formula)) <= 9:
        rules += [sympy.expand, sympy.cancel, sympy.factor]
    forms = [expression, *(rule(expression) for rule in rules)]
    return min(len(re.findall("[A-H]", str(form))) for form in forms)


def changed_tokens(formula):
    """The formula with one operator, number or function changed, in every way."""
    for token in re.finditer(r"\*\*\d|[-+*/]|\d|[a-z]+", formula):
        kinds = (("**1", "**2", "**3", "**4"), tuple("+-*/"), tuple("123456"), FUNCTIONS)
        for other in next(kind for kind in kinds if token[0] in kind):
            if other != token[0]:
                yield formula[: token.start()] + other + formula[token.end() :]


def without(node, column):
    """The tree less the input at that column, or None if nothing is left."""
    node = copy.copy(node)
    if isinstance(node, ast.Name):
        return None if node.col_offset == column else node
    if isinstance(node, ast.Call):
        node.args = [without(node.args[0], column)]
        return node if node.args[0] else None
    if isinstance(node, ast.BinOp):
        node.left, node.right = without(node.left, column), without(node.right, column)
        if node.left is None and isinstance(node.op, ast.Pow):
            return None
        if node.left is None:
            node.left = ast.Constant(0 if isinstance(node.op, ast.Add | ast.Sub) else 1)
        if node.right is None:
            return node.left
    return node


def dropped_inputs(formula):
    tree = ast.parse(formula, mode="eval").body
    for occurrence in re.finditer("[A-H]", formula):
        rest = without(tree, occurrence.start())
        yield ast.unparse(rest) if rest else "0"


def shown(values):
    with np.errstate(all="ignore"):
        unit = 10 ** (np.floor(np.log10(np.abs(values))) - 3)
        return np.round(values / unit) * unit


def least_seen(formula, name):
    """The smallest share of points at which a single edit changes the four digits shown."""
    points = random_points(name, 1000)
    truth = shown(computed(formula, np, points))
    edits = [*changed_tokens(formula), *dropped_inputs(formula)]
    return min(np.mean(~np.isclose(shown(computed(e, np, points)), truth, rtol=1e-9, atol=0)) for e in edits)


def most_periods(formula, name):
    """How far any angle travels, to and fro, as one input crosses its range."""
    calls = (node for node in ast.walk(ast.parse(formula)) if isinstance(node, ast.Call))
    angles = [ast.unparse(call.args[0]) for call in calls if call.func.id in ("sin", "cos")]
    low, high = RANGES[name]
    corners = np.random.default_rng(2).choice([low, (low + high) / 2, high], (8, 300, 1))
    sweep = np.linspace(low, high, 100) + np.zeros((300, 1))
    travels = (
        np.abs(np.diff(computed(angle, np, dict(zip(INPUTS, corners, strict=True)) | {moved: sweep})))
        for angle in angles
        for moved in re.findall("[A-H]", angle)
    )
    return max((travel.sum(axis=1).max() / (2 * np.pi) for travel in travels), default=0)


@every_level
def test_it_has_its_level_its_inputs_and_nothing_outside_the_grammar(name, level, count):
    for formula in formulas(name, level, count):
        used = re.findall("[A-Z]", formula)
        assert len(used) == level
        assert set(used) == set(INPUTS[: min(level, 3 + level // 8)])
        calls = re.findall("[a-z]+", formula)
        assert set(calls) <= set(FUNCTIONS) and bool(calls) == (name == "ladder_functions")
        bare = re.sub(r"(?:^|(?<=[ (]))[2-5]\*(?!\*)", "", re.sub(r"\*\*[23]", "", formula))
        assert re.fullmatch(r"(?:[-+*/() A-H]|[a-z])+", bare) and "**" not in bare, formula


@every_level
def test_it_is_finite_over_its_whole_range(name, level, count):
    assert [formula for formula in formulas(name, level, count) if has_pole(formula, name)] == []


@every_level
def test_nothing_cancels_or_merges(name, level, count):
    assert [formula for formula in formulas(name, level, count) if shortest_form(formula) < level] == []


@every_level
def test_every_part_can_be_seen(name, level, count):
    assert [formula for formula in formulas(name, level, count) if least_seen(formula, name) < 0.25] == []


@every_level
def test_angles_turn_slowly(name, level, count):
    assert [formula for formula in formulas(name, level, count) if most_periods(formula, name) > 3] == []


def test_the_checks_can_fail():
    assert has_pole("(A + 3*B**2)/(A - C)", "ladder") and has_pole("A/log(B)", "ladder_functions")
    assert has_pole("sqrt(A - B)", "ladder_functions")
    assert shortest_form("A*B + A*C") == 3 and shortest_form("(A**2 - B**2)/(A + B)") == 2
    assert least_seen("A**3*B**3*C**3 + D/A**3", "ladder") < 0.25
    assert most_periods("sin(A*B**2)", "ladder_functions") > 3
