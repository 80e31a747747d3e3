"""A harmless remark leaves the formula as it is, wherever the formula could seem to end."""

from itertools import product

import pytest

from inquiry_eval import Grade, grade

CONDITIONS = ["A ≠ 0", "A != 0", "A, B ≠ 0", "A and B are nonzero", "A ≠ B", "where A ≠ 0"]
JOINTS = [", {}", " ({})", "; {}", "\n{}", "\n- {}", r" \quad {}"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2(A + B)/C", "2*(A + B)/C"),
        ("(A + B)(B + C)/C", "(A + B)*(B + C)/C"),
        ("A (B + C)", "A*(B + C)"),
        ("A[B + C]", "A*(B + C)"),
        (r"\frac{A}{B}\left(B + C\right)", "A/B*(B + C)"),
        ("sqrt(A)(B - C)^2", "sqrt(A)*(B - C)**2"),
        ("A/B\n + C", "A/B + C"),
        ("A/B\n - 2*C", "A/B - 2*C"),
        ("A/B\n * (B + C)", "A/B*(B + C)"),
        ("C/(A*B)", "C/(A*B)"),
    ],
)
def test_a_condition_takes_no_part_of_the_formula(written, meant):
    for joint, condition in product(JOINTS, CONDITIONS):
        answer = f"D = {written}{joint.format(condition)}"
        assert grade(answer, meant, "ABC", "D") is Grade.CORRECT, answer


@pytest.mark.parametrize(
    ("written", "meant"), [(r"A - T \Delta S", "A - T*delta_S"), (r"A/T - \Delta S", "A/T - delta_S")]
)
def test_a_condition_takes_no_name_of_two_words(written, meant):
    assert grade(f"G = {written}, T ≠ 0", meant, ["A", "T", "delta_S"], "G") is Grade.CORRECT


def test_a_clause_that_fails_one_reading_is_judged_again_for_the_next():
    assert grade(r"D = A \quad B, A ≠ 0; i.e. A times B", "A*B", "ABC", "D") is Grade.CORRECT
