"""Answers with conditions: the forms that models write, gaps and overlaps, and grades against brute force."""

import itertools
import random
import re
from fractions import Fraction

import numpy as np
import pytest

from inquiry_eval.equations.answers.coverage import check_cases
from inquiry_eval.equations.answers.reading import read_answer, readable
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.equations.grading import grade
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.numeric.floats import values_at
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.numbers import Choice
from inquiry_eval.equations.syntax.parser import parse_expression
from inquiry_eval.equations.syntax.tree import plain, rename
from inquiry_eval.errors import Unreadable

INPUTS = ("A", "B", "C")
TWO = "D = A*B if A > 40 else A + B"
THREE = "D = (A*B + C if C <= 62 else A - B/C) if A > 40 else A + B + C"
SURFACES = {"surface": tuple(map(Choice, ("ice", "wood", "wet sand")))}


def domain(top):
    return dict.fromkeys(INPUTS, (Fraction(1), Fraction(top))), dict.fromkeys(INPUTS, range(1, top + 1))


def read(text):
    return read_answer(text, INPUTS, "D")


@pytest.mark.parametrize(
    "answer",
    [
        "A*B if A >= 41 else A + B",
        "D = A + B if not A > 40 else B*A",
        "D = (A*B\n  if A > 40\n  else A + B)",
        "D = A*B if A > 40\nelse A + B",
        "D = A > 40 ? A*B : A + B",
        "D = np.where(A > 40, A*B, A + B)",
        "D = Piecewise((A*B, A > 40), (A + B, True))",
        "D = sp.Piecewise((A*B, (A > 40) & (B >= 1)), (A + B, (A <= 40) | (B < 1)))",
        "A*B when A > 40; otherwise A + B",
        "D = A*B, if A > 40; A + B, otherwise.",
        "D = A*B if A > 40, else A + B",
        "D = A*B when A > 40, and A + B otherwise",
        "D = A*B for A > 40; D = A + B for A ≤ 40",
        "D = A*B (A > 40); D = A + B (A <= 40)",
        "D = A*B [A > 40]; A + B [A <= 40]",
        "D = piecewise((A*B, A > 40), (A + B, True))",
        "D = A*B if A > 40; else if A <= 40: A + B",
        "D = AB (if A > 40), A + B (otherwise)",
        "If A > 40: D = A*B; otherwise D = A + B",
        "If A > 40, D = A*B. Otherwise, D = A + B.",
        "For A > 40, D = A*B\nFor A <= 40, D = A + B",
        "IF A > 40 THEN D = A*B ELSE D = A + B",
        "A > 40: D = A*B\n1 <= A <= 40: D = A + B",
        "A > 40 -> A*B; A < 41 -> A + B",
        "- D = A*B when 41 ≤ A ≤ 100\n- D = A + B when 1 ≤ A ≤ 40",
        "D =\n- A*B if A > 40\n- A + B if A <= 40",
        "• If A > 40: D = A × B\n• If A ≤ 40: D = A + B",
        "1. **If A > 40:** `D = A*B`\n2. **Otherwise:** `D = A + B`",
        "Regime 1 (A > 40): D = A*B\nRegime 2 (A <= 40): D = A + B",
        "D = { A*B if A > 40; A + B otherwise }",
        "D = {A*B, A > 40\n A + B, A <= 40}",
        "The equation is: D = A*B if A > 40 else A + B, which fits all observations.",
        "D = A*B if A > 40; A + B if A <= 40. This matches all the data.",
        "D = A*B if A > 40 && B != 0; A + B if A < 40 || A = 40",
        "```python\nif A > 40:\n    D = A*B\nelse:\n    D = A + B\n```",
        r"D = \begin{cases} A \cdot B & \text{if } A > 40 \\ A+B & \text{otherwise} \end{cases}",
        r"$$D(A, B, C) = \begin{cases} AB, & A \ge 41 \\[4pt]A+B, & A \le 40. \end{cases}$$",
        r"D = \\begin{cases} A B & \\text{if } A > 40 \\\\ A+B & \\text{else} \\end{cases}",
        r"D = \left\{ \begin{array}{ll} AB & \text{for } A > 40 \\ A+B & A \leq 40 \end{array} \right.",
        r"D = A + \begin{cases} AB - A & A > 40 \\ B & A \le 40 \end{cases}",
    ],
)
def test_two_cases_in_every_form(answer):
    ranges, choices = domain(100)
    check_cases(read(answer), ranges, choices)
    assert equivalent(read(answer), read(TWO), ranges, choices=choices)
    assert not equivalent(read(answer), read(TWO.replace("40", "41")), ranges, choices=choices)


@pytest.mark.parametrize(
    "answer",
    [
        "D = A + B + C if A <= 40 else A*B + C if C < 63 else A - B/C",
        "if A <= 40: D = A + B + C\nelif C <= 62: D = A*B + C\nelse: D = A - B/C",
        "D = A + B + C if A <= 40; otherwise A*B + C if C <= 62; otherwise A - B/C",
        "if A > 40:\n  if C <= 62:\n    D = A*B + C\n  if C > 62:\n    D = A - B/C\nelse:\n  D = A + B + C",
        "- If A > 40:\n  - if C ≤ 62: D = A*B + C\n  - otherwise: D = A - B/C\n- If A ≤ 40: D = A + B + C",
        "If A > 40:\n  - A*B + C if C <= 62\n  - A - B/C otherwise\nIf A <= 40: A + B + C",
        "- B/C + A if A > 40 and C > 62; A + B + C if A <= 40; otherwise A*B + C",
        "if A > 40: A*B + C if C <= 62 else A - B/C; else A + B + C",
        "A*B + C for A > 40, C <= 62; A - B/C for A > 40 and C > 62; A + B + C for A <= 40",
        "D = A*B + C if A > 40 and C <= 62,\n-B/C + A if A > 40 and C > 62,\nA + B + C otherwise",
        r"D = \begin{cases} AB + C & A > 40,\ C \le 62 \\ A - \frac{B}{C} & A > 40 \land C > 62 \\"
        r" A+B+C & \text{if } A \le 40 \end{cases}",
        r"D = \begin{cases} \begin{cases} AB + C & C \le 62 \\ A - B/C & C > 62 \end{cases} & A > 40 \\"
        r" A+B+C & A \le 40 \end{cases}",
    ],
)
def test_three_cases_in_every_form(answer):
    ranges, choices = domain(100)
    check_cases(read(answer), ranges, choices)
    assert equivalent(read(answer), read(THREE), ranges, choices=choices)


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ("A*B if A > 40; A + B if A < 40", "gap: none covers A = 40"),
        ("A*B if A >= 40; A + B if A <= 40", r"overlap, and disagree: at A = 40, .* 'A\*B' and 'A \+ B'"),
        ("A*B if A > 40; A - B if B > 90; otherwise A + B", "overlap"),
        ("A*B if A > B; A + B if A < B", "gap"),
        ("Piecewise((A, A > 40), (B, C > 1))", "gap.*C = 1"),
        ("A*B if A > 40\n- A + B otherwise", "a bullet or a minus"),
        ("D = A <- my guess", "is not part of a formula"),
        ("A*B when A > 40", "only one case"),
        ("A*B if A > 40; A + B", "each case needs"),
        ("A if A > 1 and B else C", "must compare"),
        ("A if D > 1 else C", "may not use the output"),
        ("(A > 40)*B if A > 1 else C", "where a formula belongs"),
        ("A if A in [1, 40] else B", "two values or all between"),
        ("A if A == ice else B", '"ice" is neither a variable nor a choice'),
        ("A if __import__('os') > 1 else B", "not"),
    ],
)
def test_faulty_cases_are_refused_with_the_cause(answer, problem):
    with pytest.raises(Unreadable, match=problem):
        check_cases(read(answer), *domain(100))


def test_a_gap_depends_on_the_domain():
    answer = read("A if A <= 40; B if A >= 41")
    check_cases(answer, *domain(100))
    with pytest.raises(Unreadable, match=r"none covers A = 40\.5"):
        check_cases(answer, domain(100)[0], {})


@pytest.mark.parametrize(
    ("answer", "truth", "expected"),
    [
        ("A - 3 if A > 3 else 0", "max(0, A - 3)", "correct"),
        ("A - 3 if A >= 3; 0 if A <= 3", "max(0, A - 3)", "correct"),
        ("A - 3 if A > 3.001 else 0", "max(0, A - 3)", "incorrect"),
        ("A - B if A > B else B - A", "abs(A - B)", "correct"),
        ("A/B if B > 0; -A/B if B < 0", "A/abs(B)", "correct"),
        ("1 if A > 3 else 0", "1 if 2*A - 6 > 0 else 0", "correct"),
        ("1 if A >= 3 else 0", "1 if A > 3 else 0", "incorrect"),
        ("1 if A >= B else 0", "1 if A > B else 0", "incorrect"),
        ("A if A > B else B", "B if A > B else A", "incorrect"),
        ("0 if A == 5 and B == 7 else A*B", "A*B", "incorrect"),
        ("0 if 1000 < A < 1000.001 and B < -50 and C > 9 else A*B", "A*B", "incorrect"),
        ("1 if sqrt(A) > 2 else 0", "1 if sqrt(A) > 2.1 else 0", "incorrect"),
        ("A/B, where B != 0", "A/B", "correct"),
        ("A*B for A > 0", "A*B", "unreadable"),
    ],
)
def test_grades_over_the_real_numbers(answer, truth, expected):
    assert grade(answer, truth, INPUTS, "D") == expected


@pytest.mark.parametrize(
    "answer",
    [
        'm if surface == "ice" else 2*m',
        "2*m if surface != 'ICE' else m",
        "surface = ice: F = m\nsurface = wood: F = 2m\nsurface = 'wet sand': F = 2m",
        "m if surface = ice; 2*m if surface in {wood, 'wet sand'}",
        'F = m when surface is ice; F = 2m when surface not in ("ice")',
        r"F = \begin{cases} m & \text{if surface} = \text{ice} \\ 2m & \text{otherwise} \end{cases}",
    ],
)
def test_named_choices(answer):
    formula, truth = (
        read_answer(one, ("m", "surface"), "F") for one in (answer, "m if surface == ice else 2*m")
    )
    check_cases(formula, {}, SURFACES)
    assert equivalent(formula, truth, choices=SURFACES)
    assert evaluate(formula, {"m": Fraction(3), "surface": Choice("wood")}) == 6


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ("m*surface", "surface can only be compared with one of ice, wood, wet sand"),
        ("m if surface == 'steel' else 0", "can only be compared"),
        ("m if surface > 'ice' else 0", "can only be compared"),
        ("m if surface == ice; 0 if surface == wood", "none covers m = 1, surface = wet sand"),
    ],
)
def test_misused_choices(answer, problem):
    with pytest.raises(Unreadable, match=problem):
        check_cases(read_answer(answer, ("m", "surface"), "F"), {}, SURFACES)


def random_condition(rng, depth=2):
    if depth and rng.random() < 0.4:
        left, right = random_condition(rng, depth - 1), random_condition(rng, depth - 1)
        return rng.choice(
            [f"{left} and {right}", f"({left} or {right})", f"not ({left})", f"{left} or {right}"]
        )
    name, sign = rng.choice(INPUTS), rng.choice(["<", "<=", ">", ">=", "==", "!="])
    low = rng.randint(0, 6)
    return rng.choice([f"{name} {sign} {low}", f"{low} {sign} {name}", f"{low} < {name} <= {low + 2}"])


def random_formula(rng, depth=3):
    if not depth or rng.random() < 0.25:
        return rng.choice(["A + B", "A*B", "C", "2*C"])
    return (
        f"({random_formula(rng, depth - 1)}) if {random_condition(rng)} else {random_formula(rng, depth - 1)}"
    )


GRID = [dict(zip(INPUTS, values, strict=True)) for values in itertools.product(range(1, 7), repeat=3)]


def by_python(text):
    code = compile(text, "", "eval")  # the test's own text, so that Python is the reference
    return [eval(code, {}, point) for point in GRID]


def test_random_formulas_read_as_python_reads_them():
    rng = random.Random(1)
    columns = {name: np.array([point[name] for point in GRID], float) for name in INPUTS}
    for _ in range(60):
        text = random_formula(rng)
        formula, expected = read(text), by_python(text)
        assert list(values_at(formula, columns)) == expected, text
        for place in rng.sample(range(len(GRID)), 10):
            assert evaluate(formula, {n: Fraction(v) for n, v in GRID[place].items()}) == expected[place], (
                text
            )
        renamed = rename(formula, {"A": "x"})
        assert parse_expression(plain(renamed), Names(["x", "B", "C"])) == renamed, text


def test_random_grades_agree_with_brute_force():
    rng, (ranges, choices), grades = random.Random(2), domain(6), set()
    for _ in range(60):
        truth = random_formula(rng, 2)
        answer = re.sub(r"\d(?!\*)", lambda m: str(int(m[0]) + (rng.random() < 0.3)), truth)
        is_same = by_python(answer) == by_python(truth)
        assert equivalent(read(answer), read(truth), ranges, choices=choices) == is_same, (answer, truth)
        grades.add((is_same, answer == truth))
    assert {(True, False), (False, False)} <= grades


def test_random_lists_are_refused_just_when_they_have_a_gap_or_an_overlap():
    rng, outcomes = random.Random(3), set()
    for _ in range(80):
        first = random_condition(rng)
        second = rng.choice([f"not ({first})", random_condition(rng)])
        is_sound = all(one != other for one, other in zip(by_python(first), by_python(second), strict=True))
        formula = read(f"D = 1 when {first}; D = 2 when {second}")
        try:
            check_cases(formula, *domain(6))
        except Unreadable:
            assert not is_sound, (first, second)
        else:
            assert is_sound, (first, second)
        outcomes.add(is_sound)
    assert outcomes == {True, False}


def test_scrambled_cases_never_crash():
    rng = random.Random(4)
    pieces = [
        *"AB1()<>=;,:{}|&?\n-",
        "if",
        "else",
        "when",
        "and",
        "not",
        "in",
        "D =",
        '"a"',
        "Piecewise(",
        "A > 1",
    ]
    for _ in range(1500):
        if formula := readable(" ".join(rng.choices(pieces, k=rng.randint(2, 9))), INPUTS, "D"):
            evaluate(formula, dict.fromkeys(INPUTS, Fraction(1)))
