import hashlib
from collections import Counter

import numpy as np
import pytest
import sympy

from inquiry_eval import Equation, InquiryError
from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.ladder.portable import FUNCTIONS
from inquiry_eval.datasets.problems import problems_from

USUAL = {"variables": None, "count": None, "seed": 0, "abstract": False, "distractors": 0}


def problems(name="ladder", **arguments):
    return problems_from(SETS[name], **USUAL | arguments)


def equations(name="ladder", **arguments):
    return [problem.equation for problem in problems(name, **arguments)]


# A digest may change only together with the task version.
@pytest.mark.parametrize(
    ("name", "levels", "count", "digest"),
    [
        ("ladder", [1, 2, 3], 60, "582f1b41ef7f"),
        ("ladder_functions", [1, 2, 3], 60, "8d53c3969931"),
        ("ladder", [4, 8, 16], 9, "994e8439138b"),
        pytest.param("ladder", [32, 64], 4, "4d4508b55d05", marks=pytest.mark.slow),
        ("ladder_functions", [4, 8, 16], 9, "5a4675482525"),
        pytest.param("ladder_functions", [32, 64], 4, "cfabe8296469", marks=pytest.mark.slow),
    ],
)
def test_equations_never_change(name, levels, count, digest):
    text = "\n".join(f"{one.name} {one.text}" for one in equations(name, levels=levels, count=count))
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == digest


def test_an_equation_depends_on_its_set_level_seed_and_index_alone():
    mixed = equations(levels=[5, 2, 3], count=8)
    assert [one.level for one in mixed] == [2, 3, 5, 2, 3, 5, 2, 3]
    assert [one for one in mixed if one.level == 3] == equations(levels=[3], count=6)[:3]
    assert mixed[4].name == "ladder3-seed0-001"
    other = equations(levels=[5], count=2, seed=1)
    assert not {one.text for one in other} & {one.text for one in mixed}


def test_the_first_level_uses_all_its_members_before_it_repeats():
    listed = equations(levels=[1], count=30)
    members = {f"B = {c}A{p}" for c in ("", "2*", "3*", "4*", "5*") for p in ("", "**2", "**3")}
    assert {one.text for one in listed[:15]} == {one.text for one in listed[15:]} == members
    assert len({one.name for one in listed}) == 30


def test_a_repeated_equation_has_the_same_key_whatever_its_distractors():
    keys = [problem.key for problem in problems(levels=[1], count=30, distractors=2)]
    assert keys[:15] == keys[15:] and len(set(keys)) == 15


def test_no_equation_comes_twice_in_another_form():
    a, b = sympy.symbols("A B")
    listed = equations(levels=[2], count=80)
    assert len({eval(one.text[4:], {"A": a, "B": b}).expand() for one in listed}) == 80


@pytest.mark.parametrize(("name", "bounds"), [("ladder", (2, 9)), ("ladder_functions", (1, 5))])
def test_an_equation_carries_its_rules_and_survives_a_log(name, bounds):
    for problem in problems(name, levels=[1, 4, 8], count=6):
        one = problem.equation
        assert (one.digits, one.enforce_ranges, problem.size) == (4, True, f"level {one.level}")
        assert one.ranges == dict.fromkeys(one.inputs, bounds)
        assert Equation.from_json(one.to_json()) == one
        assert one.grade(one.text).name == "CORRECT"


def test_distractors_hide_among_the_inputs():
    for plain, varied in zip(problems(levels=[3]), problems(levels=[3], distractors=2), strict=True):
        assert varied.equation.inputs == tuple("ABCDE") == tuple(varied.equation.ranges)
        assert (varied.key, varied.size, varied.equation.enforce_ranges) == (plain.key, "level 3", True)


def test_by_default_each_level_has_ten():
    assert Counter(one.level for one in equations(levels=[1, 3])) == {1: 10, 3: 10}


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("core", {"levels": [3]}, "levels applies only to"),
        ("ladder", {"variables": [3]}, "Use levels"),
        ("core", {"enforce_ranges": True}, "needs ranges"),
        ("core", {"split": "dev"}, "train"),
    ],
)
def test_an_argument_that_does_not_apply_is_refused(name, arguments, cause):
    with pytest.raises(InquiryError, match=cause):
        problems(name, **arguments)


def test_any_set_can_show_fewer_digits():
    assert {(one.equation.digits, one.size) for one in problems("core", variables=[3], digits=3)} == {
        (3, "3")
    }


@pytest.mark.parametrize("name", FUNCTIONS)
def test_portable_functions_agree_with_numpy(name):
    points = np.linspace(0.05, 6 if name == "exp" else 700, 500)
    assert FUNCTIONS[name](points) == pytest.approx(getattr(np, name)(points), rel=1e-8, abs=1e-8)
