import hashlib

import pytest

from inquiry_eval import Equation, InquiryError
from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.kinds import ListedSet
from inquiry_eval.datasets.problems import problems_from

USUAL = {"variables": None, "count": None, "seed": 0, "abstract": False, "distractors": 0}


def equations(equation_set, **arguments):
    return [problem.equation for problem in problems_from(equation_set, **USUAL | arguments)]


# These hold for every release, whatever its task version: people train on one and test on the next.
def test_the_split_never_changes():
    structures = {one.structure for one in equations(SETS["core"], variables=[3], split="test")}
    assert structures == {"-x-x*x", "x/x/x", "x*x-x", "x+x-x"}
    names = "\n".join(sorted(one.name for one in equations(SETS["full"], split="test")))
    assert hashlib.sha256(names.encode()).hexdigest()[:12] == "da39d39a0806"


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


def test_count_is_drawn_from_the_chosen_side():
    assert len(equations(SETS["core"], split="test", count=60)) == 60
    with pytest.raises(InquiryError, match="count is 13, but the set has only 12"):
        equations(SETS["core"], split="test", count=13, variables=[3])


def test_a_ladder_equation_keeps_its_id():
    whole = equations(SETS["ladder"], levels=[2], count=40)
    test = equations(SETS["ladder"], levels=[2], count=3, split="test")
    assert all(one in whole for one in test) and test != whole[:3]


def test_an_empty_side_is_refused():
    alone = ListedSet("", lambda: [Equation.parse("y = a*b")])
    with pytest.raises(InquiryError, match="leaves no equations"):
        for split in ("train", "test"):
            equations(alone, split=split)
