import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from playing import play_out

from inquiry_eval import Equation, Lab
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.learners.climber import has_searched_enough, searched_guess, spread_point
from inquiry_eval.learners.climber_search import formulas
from inquiry_eval.learners.view import View
from inquiry_eval.prompts import DEFAULTS


def records(name="climber", guide="gil", **arguments):
    lab = Lab(guide, **{"equations": "ladder"} | arguments)
    chats = [lab.conversation(problem) for problem in lab.problems]
    for chat in chats:
        play_out(chat, name)
    return [chat.episode.record for chat in chats]


def view_after(text, observations):
    equation = Equation.parse(text)
    ranges = dict.fromkeys(equation.inputs, (Fraction(2), Fraction(9)))
    view = View(equation.inputs, equation.output, 0, False, ranges, 4, (), (), frozenset(), frozenset())
    for _ in range(observations):
        point = spread_point(view)
        result = Fraction(f"{float(evaluate(equation.expression, point)):.4g}")
        view = replace(view, seen=(*view.seen, (tuple(point.values()), result)))
    return view


def test_it_climbs_the_first_levels():
    assert {record.outcome for record in records(levels="1,2,3", count=15)} == {"correct"}


def test_ideal_plays_as_the_climber_on_a_ladder():
    (ideal,), (climber,) = (records(name, levels=3, count=1) for name in ("ideal", "climber"))
    assert ideal.steps == climber.steps


def test_reworded_prompts_change_nothing(tmp_path):
    file = tmp_path / "prompts.yaml"
    file.write_text(json.dumps(dict.fromkeys(DEFAULTS, "Bitte sehr.")), encoding="utf-8")
    usual, reworded = records(levels=3, count=2), records(levels=3, count=2, prompts=str(file))
    assert [(one.observations, one.answer) for one in reworded] == [
        (one.observations, one.answer) for one in usual
    ]


@pytest.mark.parametrize(
    "text", ["D = 3*A*B - C**2/A", "C = 2/(A + 5*B)", "C = (A - 2*B)**3", "C = 2*log(A) + B"]
)
def test_it_finds_a_formula_in_rounded_data(text):
    view = view_after(text, 9)
    assert Equation.parse(text).grade(searched_guess(view)).name == "CORRECT" and has_searched_enough(view)


def test_it_goes_on_while_the_data_are_few():
    assert not has_searched_enough(view_after("C = A + B", 4))


def test_it_does_not_offer_a_rejected_formula_again():
    view = view_after("C = A*B", 1)
    first = searched_guess(view)
    assert first and searched_guess(replace(view, rejected=frozenset({first}))) != first


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_numbers_give_no_formula_and_no_error(scale):
    points = np.array([[1.1], [2.3], [3.2], [4.9]])
    assert list(formulas(points, scale * np.array([3.1, 1.7, 4.3, 1.2]), 1e-4)) == []
