"""Random trees and random text against the parser, with SymPy's own simplification as the oracle."""

from fractions import Fraction
from unittest.mock import patch

import pytest
import sympy
from expanding import to_sympy
from hypothesis import given, strategies as st
from playing import cases

from inquiry_eval import Ask, Finish, Grade, Hypothesis, Set, Thought, grade
from inquiry_eval.chat.reading.replies import read_reply
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.equations.numeric.evaluation import evaluate, measure
from inquiry_eval.equations.syntax import parser, tokens
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.numbers import rounded, show, show_exactly
from inquiry_eval.equations.syntax.parser import parse_expression
from inquiry_eval.equations.syntax.tree import Number, Power, Variable, add, multiply, plain
from inquiry_eval.errors import Unreadable

NAMES = Names("ABC")
POINT = {"A": Fraction(17, 7), "B": Fraction(-101, 13), "C": Fraction(29, 31)}
leaves = st.sampled_from([*map(Variable, "ABC"), *(Number(Fraction(n)) for n in ("1", "2", "0.5"))])
signs = st.sampled_from([1, -1])
trees = st.recursive(
    leaves,
    lambda inner: (
        st.lists(st.tuples(signs, inner), min_size=1, max_size=3).map(add)
        | st.tuples(inner, signs, inner).map(lambda parts: multiply([(1, parts[0]), parts[1:]]))
        | inner.map(lambda base: Power(base, Number(Fraction(2))))
    ),
    max_leaves=6,
)
PIECES = [
    *"ABCDx012.+-*/^(){}[]|=,$_#: \n",
    "**",
    "\\frac",
    "\\left(",
    "\\boxed{",
    "sqrt",
    "sin",
    "e",
    "²",
    "or",
]
FACTORS = ["A", "(B)", "*C", "/2", "^2", "**1.5", " - A", " sin A", "*sqrt(B)", "|C|", "|", " pi", "2e3"]
LABELS = ["Action: ", "Thought: ", "Hypothesis: ", "set(", "finish(", "<think>", "</think>", "```", "\ud800"]


@given(trees)
def test_plain_syntax_reads_back_to_the_same_value(tree):
    again = parse_expression(plain(tree), NAMES)
    assert plain(again) == plain(parse_expression(plain(again), NAMES))
    assert evaluate(again, POINT) == evaluate(tree, POINT)


@given(st.lists(st.sampled_from(FACTORS), min_size=1, max_size=6).map("".join))
def test_the_shortcuts_for_long_formulas_change_no_reading(text):
    def reading():
        try:
            return parse_expression(f"{text} + {text}", NAMES)
        except Unreadable as problem:
            return str(problem)

    with patch.object(tokens, "_plain_tokens", return_value=None), patch.object(parser, "_SHORT_FACTOR", 0):
        slow = reading()
    assert reading() == slow


@given(trees, trees)
def test_equivalence_agrees_with_sympy(left, right):
    if evaluate(left, POINT) is not None and evaluate(right, POINT) is not None:
        assert equivalent(left, right) == (sympy.cancel(to_sympy(left) - to_sympy(right)) == 0)
        expanded = str(sympy.expand(to_sympy(left)))
        assert grade(expanded, plain(left), "ABC", "D") is Grade.CORRECT
        assert grade(sympy.latex(sympy.factor(to_sympy(left))), plain(left), "ABC", "D") is Grade.CORRECT


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30))
def test_any_text_gets_a_grade(text):
    assert grade(text, "A*B/C - 7", "ABC", "D") in (Grade.INCORRECT, Grade.UNREADABLE)


@given(st.lists(st.sampled_from(PIECES + LABELS * 4), max_size=20).map("".join), st.booleans())
def test_any_reply_gives_steps_that_can_be_stored(text, cut_off):
    offers = read_reply(text, Ask({Set, Finish, Thought, Hypothesis}), "ABC", "D", cut_off)
    assert "\\ud800" not in repr(offers)


@pytest.mark.parametrize("case", cases("fuzz_findings.jsonl"), ids=lambda case: case["found"])
def test_what_fuzzing_found(case):
    assert grade(case["text"], "A*B/C - 7", "ABC", "D") == case["grade"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("-6", "-6"),
        ("1/2", "0.5"),
        ("2/3", "0.666667"),
        ("100/3", "33.333333"),
        ("-1/300", "-0.00333333"),
        ("1/30000000", "0.0000000333333"),
        ("0.09999999", "0.1"),
        ("2.0000001", "2"),
        ("1e-30", "1e-30"),
        ("1e30", "1" + "0" * 30),
    ],
)
def test_numbers_as_shown(value, text):
    assert show(Fraction(value)) == text


@given(st.fractions(), st.integers(-40, 40))
def test_shown_numbers_keep_six_digits(value, power):
    value *= Fraction(10) ** power
    assert Fraction(show(value)) == rounded(value) == rounded(rounded(value))
    assert abs(rounded(value) - value) <= min(Fraction(1, 2 * 10**6), abs(value) / (2 * 10**5))
    assert Fraction(show_exactly(value)) == value


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("sin(pi*A)", "0"),
        ("tan(pi*A/2)", "undefined"),
        ("sqrt(-A)", "undefined"),
        ("sqrt(2*A)^2", "2"),
        ("exp(A)", "2.718282"),
    ],
)
def test_functions_show_no_rounding_error(text, shown):
    assert show(measure(parse_expression(text, NAMES), {"A": Fraction(1)})) == shown
