"""Whatever values a learner sets, the result can be shown, stored and fitted."""

import itertools
from fractions import Fraction

import pytest

from inquiry_eval import Lab, limits
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.numeric.evaluation import measure
from inquiry_eval.equations.numeric.fitting import fits, with_noise
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.numbers import rounded, show, show_exactly
from inquiry_eval.equations.syntax.parser import parse_expression

LARGEST = 10**limits.INPUT_DIGITS
VALUES = [
    Fraction(value)
    for value in (
        0,
        -1,
        "0.001",
        "1.001",
        2000,
        LARGEST,
        -LARGEST,
        f"1/{LARGEST}",
        f"{LARGEST - 1}/{LARGEST}",
    )
]
EXPERIMENTS = [
    ("0.001", "2000"),
    ("2000", "0.001"),
    ("9", "1000"),
    ("1e99", "1e99"),
    ("1e-99", "-1e99"),
    ("-1.0000001", "99999999"),
    ("0", "-1"),
    ("10**50", "1/10**50"),
]
FORMULAS = [
    "a**b",
    "a**b**a",
    "(a**100 + b**100)**2/(a**99 - b**98)",
    "exp(exp(a*b)) - exp(-exp(b))",
    "sin(exp(a))*tan(b**50)",
    "1 - tanh(a*b)",
    "log(a)/sinh(b)",
    "asin(a)*acosh(b) + cbrt(a)",
    "max(a**b, 1)*coth(a)",
]


def measured(text, **values):
    point = {name: Fraction(value) for name, value in values.items()}
    return measure(parse_expression(text, Names(values)), point)


@pytest.mark.parametrize("text", FORMULAS)
def test_every_result_can_be_shown_stored_and_fitted(text):
    expression = parse_expression(text, Names("ab"))
    for a, b in itertools.product(VALUES, repeat=2):
        point = {"a": a, "b": b}
        value = measure(expression, point)
        for noise, digits in ((0, None), (0.1, 4)):
            shown = rounded(with_noise(value, noise, "seed"), digits)
            assert fits(expression, point, shown, noise, digits), point
            assert len(show(shown)) < limits.OUTPUT_DIGITS + 20
            assert shown is None or Fraction(show_exactly(shown)) == shown
        assert value is None or show_exactly(value)


@pytest.mark.parametrize(
    ("text", "a", "b", "shown"),
    [
        ("a**b", "0.001", 2000, "0"),
        ("a**b", "0.001", 300, "1e-900"),
        ("a**b", 1000, 2000, "undefined"),
        ("a**b", "1.001", 2000, "7.381676"),
        ("a**b", -1, LARGEST - 1, "-1"),
        ("(1 + 1/a)**b", LARGEST, LARGEST, "2.718282"),
        ("log(exp(a*b))", 10**6, 10**6, "1000000000000"),
        ("1 - tanh(a*b)", 10, 10, "2.76779e-87"),
        ("exp(a) + b", 100, 0, "26881171418161354484126255515800135873611118.773742"),
        ("sqrt(1 - sin(pi*a/b)**2)", 1, 2, "0"),
        ("cbrt(a)*b", -8, 3, "-6"),
    ],
)
def test_every_digit_shown_is_right(text, a, b, shown):
    assert show(measured(text, a=a, b=b)) == shown


@pytest.mark.parametrize("text", ["a**b", "exp(a*b)/b", "a**b**a + sin(b**a)", "(a/b)**100*cosh(b)"])
@pytest.mark.parametrize("settings", [{}, {"noise": 0.1}])
def test_no_experiment_stops_an_episode_or_its_scoring(tmp_path, text, settings):
    (tmp_path / "one.txt").write_text(f"y = {text}\n")
    lab = Lab("il", equations=str(tmp_path / "one.txt"), **settings)
    chat = lab.conversation(lab.problems[0])
    equation = lab.problems[0].equation
    first, second = equation.inputs
    for a, b in EXPERIMENTS:
        chat.reply(f"Action: set({first}={a}, {second}={b})")
    chat.reply(f"Action: finish({equation.text})")
    record = chat.episode.record
    assert len(record.observations) == len(EXPERIMENTS)
    assert Record.from_json(record.to_json()) == record
    assert record.grade(record.answer) == "correct"
    assert diagnose(record) and behaviour_of(record)
