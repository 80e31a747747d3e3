import hashlib
from itertools import permutations

import numpy as np
import pytest

from inquiry_eval import Equation, InquiryError
from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.problems import problems_from
from inquiry_eval.datasets.sets import ListedSet
from inquiry_eval.datasets.split import SPLITS, is_in, ladder_keeps

USUAL = {"variables": None, "count": None, "seed": 0, "abstract": False, "distractors": 0}


def equations(equation_set, **arguments):
    return [problem.equation for problem in problems_from(equation_set, **USUAL | arguments)]


# These hold for every release, whatever its task version: people train on one and test on the next.
def test_the_split_never_changes():
    structures = {one.structure for one in equations(SETS["core"], variables=[3], split="test")}
    assert structures == {"-x-x*x", "x/x/x", "x*x-x", "x+x-x"}
    names = "\n".join(sorted(one.name for one in equations(SETS["full"], split="test")))
    assert hashlib.sha256(names.encode()).hexdigest()[:12] == "da39d39a0806"
    ladder = equations(SETS["ladder"], levels=[2, 4], count=8, split="test")
    assert [int(one.name[-3:]) for one in ladder] == [1, 0, 14, 5, 35, 8, 41, 13]


@pytest.mark.parametrize("name", ["core", "wide", "nested", "intercept", "coefficients", "science"])
def test_the_sides_divide_a_set_and_about_a_fifth_is_test(name):
    whole, train, test = (equations(SETS[name], split=split) for split in (None, "train", "test"))
    assert sorted(one.name for one in train + test) == sorted(one.name for one in whole)
    assert 0.13 < len(test) / len(whole) < 0.28


def test_no_training_structure_is_tested_in_any_set_or_draw():
    draws = [
        (SETS["core"], {}),
        (SETS["core"], {"count": 40, "seed": 3}),
        (SETS["nested"], {"count": 20}),
        (SETS["science"], {"count": 5}),
        (SETS["ladder"], {"levels": [1, 2, 3], "count": 30}),
    ]
    train, test = (
        {one.structure for source, more in draws for one in equations(source, split=split, **more)}
        for split in ("train", "test")
    )
    assert min(len(train), len(test)) > 20 and not train & test


TWO_FORMS = [
    ("C**2/(B/A + A)", "A**2*C/(B + C**2)"),
    ("C - (A - B)**3", "A + (B - C)**3"),
    ("A*(B + C)", "B*C + A*B"),
    ("(A - B)*(C + D)/E", "E*B/A + E*C/A - D*B/A - D*C/A"),
    ("exp(A + 2*B)*cos(C - D)", "cos(A - B)*exp(C)**2*exp(D)"),
    ("6.67e-11*A*B/C**2", "(B/A)*(C/A)*667/1e13"),
]


@pytest.mark.parametrize("forms", TWO_FORMS)
def test_two_forms_of_a_function_are_never_on_different_sides(forms):
    pair = [Equation.parse(form) for form in forms]
    assert pair[0].structure != pair[1].structure and pair[0].signature == pair[1].signature
    assert not all(any(ladder_keeps(split, one) for one in pair) for split in SPLITS)
    listed = ListedSet("", lambda: pair)
    assert not all(listed.select(listed.sizes, None, 0, split) for split in SPLITS)


def test_a_list_loses_only_the_test_equation_that_is_also_a_training_one():
    listed = ListedSet("", lambda: map(Equation.parse, [*TWO_FORMS[0], "A*B - C", "A*B + C"]))
    train, test = (equations(listed, split=split) for split in SPLITS)
    assert (len(train), [one.text for one in test]) == (2, ["y = A*B - C"])


def test_a_signature_tells_functions_apart():
    others = ["A*B + C*D", "A*B + C", "1e-20*A", "1e-20*A**2", "sqrt(-A)", "log(-A)", "A - B", "A + B"]
    listed = [Equation.parse(text) for text in others + [form for form, _ in TWO_FORMS]]
    assert len({one.signature for one in listed}) == len(listed)


def test_a_family_has_one_structure_for_each_function():
    listed = [one for name in ("core", "nested") for one in equations(SETS[name])]
    assert len({(one.signature, one.structure) for one in listed}) == len({one.signature for one in listed})


def under_every_renaming(equation):
    """Its values as Python computes them, by code that the split does not share."""
    formula = compile(equation.text.split(" = ")[1], "", "eval")
    points = permutations((2.31, 3.57, 4.73))
    return tuple(
        sorted(f"{eval(formula, vars(np) | dict(zip('ABC', at, strict=True))):.8e}" for at in points)
    )


@pytest.mark.slow
@pytest.mark.parametrize(("level", "count"), [(2, 400), (4, 2000)])
def test_no_test_equation_of_the_ladder_is_a_training_one_in_another_form(level, count):
    drawn = {one: under_every_renaming(one) for one in equations(SETS["ladder"], levels=[level], count=count)}

    def on_both_sides(rule):
        return set.intersection(*({drawn[one] for one in drawn if rule(split, one)} for split in SPLITS))

    assert on_both_sides(is_in) and not on_both_sides(ladder_keeps)


@pytest.mark.parametrize("split", SPLITS)
def test_each_side_of_the_first_level_has_every_power(split):
    texts = {one.text for one in equations(SETS["ladder"], levels=[1], count=15, split=split)}
    assert {text.partition("**")[2] for text in texts} == {"", "2", "3"}
    assert len(texts) == {"train": 9, "test": 6}[split]


def test_count_is_drawn_from_the_chosen_side():
    assert len(equations(SETS["core"], split="test", count=60)) == 60
    with pytest.raises(InquiryError, match="count is 13, but the set has only 12"):
        equations(SETS["core"], split="test", count=13, variables=[3])


def test_a_ladder_equation_keeps_its_id():
    whole = equations(SETS["ladder"], levels=[2], count=60)
    test = equations(SETS["ladder"], levels=[2], count=3, split="test")
    assert all(one in whole for one in test) and test != whole[:3]


def test_an_empty_side_is_refused():
    alone = ListedSet("", lambda: [Equation.parse("y = a*b")])
    with pytest.raises(InquiryError, match="leaves no equations"):
        for split in ("train", "test"):
            equations(alone, split=split)
