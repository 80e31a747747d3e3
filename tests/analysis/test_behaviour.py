from math import isnan

import pytest
from playing import record_of

from inquiry_eval import Ask, Equation, Finish, Hypothesis, Run, Set, Thought, aot_control
from inquiry_eval.analysis.behaviour import behaviour_of

TRUTH = "D = -A*B - C"


def point(a, b, c):
    return Set({"A": a, "B": b, "C": c})


def test_labels_of_experiments():
    points = [
        point(1, 0, 0),
        point(1, 1, 1),
        point(2, 1, 1),
        point(1, 2, 1),
        point(1, 1, 1),
        point(5, 6, 7),
        point(5, 6, 7),
    ]
    found = behaviour_of(record_of(TRUTH, *points))
    assert [label for label in found.labels if label] == [
        "strategic controlled",
        "random",
        "strategic controlled",
        "random controlled",
        "repeated_point",
        "random",
        "repeated_point",
    ]
    assert [found.values[key] * 7 for key in ("strategic", "repeated_point", "random", "controlled")] == [
        2,
        2,
        3,
        3,
    ]


def test_with_one_input_no_experiment_is_strategic_or_random():
    found = behaviour_of(record_of(Equation.parse("B = 2*A"), *(Set({"A": value}) for value in (1, 2, 1))))
    assert all(isnan(found.values[key]) for key in ("strategic", "random", "controlled"))
    assert found.values["repeated_point"] == 1 / 3


def test_where_the_ranges_exclude_zero_the_first_experiment_is_not_judged():
    truth = Equation.parse(TRUTH, ranges=dict.fromkeys("ABC", (2, 9)))
    assert isnan(behaviour_of(record_of(truth, point(2, 3, 4))).values["random"])
    values = behaviour_of(record_of(truth, point(2, 3, 4), point(3, 3, 4))).values
    assert (values["strategic"], values["random"]) == (1, 0)


def test_what_does_not_apply_is_missing_and_not_zero():
    values = behaviour_of(record_of(TRUTH, Hypothesis("D = A"), Finish("D = A"))).values
    counts = {
        "experiments": 0,
        "thoughts": 0,
        "hypotheses": 1,
        "verdicts": 0,
        "unusable_replies": 0,
        "hints": 0,
        "tool_calls": 0,
        "empty_advice": 0,
    }
    assert {key: value for key, value in values.items() if not isnan(value)} == counts


def test_given_experiments_and_tagged_thoughts_are_not_the_learners():
    given = behaviour_of(record_of(TRUTH, Thought("D is -11."), guide=aot_control)).values
    assert isnan(given["strategic"]) and (given["experiments"], given["statement"]) == (2, 1)

    def predicting(notebook):
        yield Run({"A": 1})
        yield Ask({Thought}, tag="prediction")

    tagged = behaviour_of(record_of(TRUTH, Thought("Doubling A doubled D."), guide=predicting)).values
    assert tagged["thoughts"] == 0 and isnan(tagged["quantitative"])


@pytest.mark.parametrize(
    ("first", "second", "label"),
    [
        ("A*B", "BA", "repeated_hypothesis"),
        ("A*(B + C)", "C*A + A*B", "repeated_hypothesis"),
        ("A/(B + C)", "2A/(2C + 2B)", "repeated_hypothesis"),
        ("sqrt(A*A*4)", "2*sqrt(A^2)", "repeated_hypothesis"),
        ("A*B", "A*B/2", "numerical_modification"),
        ("A*B", "A*B - 11", "numerical_modification"),
        ("A*B + 3", "B*A", "numerical_modification"),
        ("A*B + 3", "A*B - 3", "numerical_modification"),
        ("2*A + B/C", "3*A + B/C", "numerical_modification"),
        ("A + B", "(A + B)/2", "numerical_modification"),
        ("A/(B + C)", "A/(B + C) + 1", "numerical_modification"),
        ("A/(B + C)", "A/(B + 2C)", "numerical_modification"),
        ("A/B", "A/(B + 1)", "numerical_modification"),
        ("A*sin(B)", "2*A*sin(B)", "numerical_modification"),
        ("A*B", "A*B + A*C", "term_modification"),
        ("A*B", "A*(B + C)", "term_modification"),
        ("A*B", "A*B/C", "term_modification"),
        ("A*B - C", "A*B", "term_modification"),
        ("A + B", "A + B*C", "term_modification"),
        ("A + B", "(A + B)*C", "term_modification"),
        ("A", "A*(B + C)", "term_modification"),
        ("A", "A/(B + C)", "term_modification"),
        ("A/B", "A/(B + C)", "term_modification"),
        ("A/(B + C)", "A/(B + C) + B", "term_modification"),
        ("A*B", "A*B*cos(C)", "term_modification"),
        ("A + B", "A - B", "new"),
        ("A*B", "-A*B", "new"),
        ("A*B", "A*C", "new"),
        ("A*B", "A/B", "new"),
        ("A*B", "A + B", "new"),
        ("A*B + C", "A*C + B", "new"),
        ("A*B", "2*A*B + C", "new"),
        ("A", "A/0", "new"),
    ],
)
def test_hypotheses_are_compared_on_the_algebra(first, second, label):
    for pair in ((first, second), (second, first)):
        found = behaviour_of(record_of(Equation.parse(TRUTH), *map(Hypothesis, pair)))
        assert found.labels == ["new", label]
        keys = ("repeated_hypothesis", "numerical_modification", "term_modification")
        assert [found.values[key] for key in keys] == [int(key == label) for key in keys]


def test_shares_of_thoughts():
    texts = [
        "I raised A by 1 and D fell by 3.",
        "A larger A makes D smaller.",
        "D is -13.",
        "My hypothesis matches every row.",
        "Check: -3*3 - 4 = -13, as observed.",
        "Check: -3*3 - 4 = -5, but I saw -13.",
        "-A*B - C gives -13, which matches.",
        "Next I will vary C.",
    ]
    steps = [step for text in texts for step in (Thought(text), point(3, 3, 4))]
    values = behaviour_of(record_of(TRUTH, point(2, 3, 4), point(3, 3, 4), *steps)).values
    keys = ("quantitative", "qualitative", "statement", "cause_effect", "verification")
    assert [values[key] * 8 for key in keys] == [1, 1, 1, 2, 4]
    assert (values["calculation"], values["calculation_correct"]) == (3 / 4, 2 / 3)
