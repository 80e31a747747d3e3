"""A model that repeats itself must not stall the grader. Work is counted in calls, not in time."""

import cProfile

import pytest

from inquiry_eval import Grade, grade


def _calls_to_refuse(answer):
    with cProfile.Profile() as profile:
        assert grade(answer, "A*B", "ABC", "D") is Grade.UNREADABLE
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("unit", ["(", "( ", "A, ", "1,", "A≠0, ", "with ", "fits, ", "\\left("])
def test_twice_the_loop_is_about_twice_the_work(unit):
    short, long = (f"D = A*B, {unit * (length // len(unit))} xyzzy" for length in (240, 480))
    assert _calls_to_refuse(long) < 3 * _calls_to_refuse(short)


def test_a_harmless_loop_leaves_the_answer_as_it_is():
    assert grade("D = A*B" + ", correct" * 50, "A*B", "ABC", "D") is Grade.CORRECT


def test_one_clause_may_list_every_input():
    inputs = [f"x{number}" for number in range(20)]
    answer = f"y = x0, where {', '.join(inputs[:-1])}, and {inputs[-1]} are the inputs, which fits the data"
    assert grade(answer, "x0", inputs, "y") is Grade.CORRECT
