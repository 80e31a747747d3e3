import itertools
from fractions import Fraction

import flint
import pytest
from playing import cases

from inquiry_eval import Equation, Grade, InquiryError, Lab, grade, limits

ABC = (["A", "B", "C"], "D")


@pytest.mark.parametrize(
    "case",
    cases("answers.jsonl") + cases("more_answers.jsonl") + cases("hard_answers.jsonl"),
    ids=lambda case: f"{case['kind']}:{case['answer'][:30]}",
)
def test_labelled_answers(case):
    assert grade(case["answer"], case["truth"], case["inputs"], case["output"]) == case["verdict"]


@pytest.mark.parametrize(
    "answer",
    [
        r"\[ D = A \cdot B - C \]",
        r"\(D = AB - C\)",
        r"D = \boxed{AB - C}",
        r"\text{D} = \mathrm{A}\,\mathrm{B} - C",
        r"\\(D = A \\times B - C\\)",
        r"\begin{aligned} D &= AB - C \end{aligned}",
        r"D = \frac{2AB - 2C}2",
        r"D = A\*B - C",
        "`D = A*B - C`",
        "```python\nD = A*B - C\n```",
        "*D = A*B - C*",
        "**D** = **A*B - C**",
        "**D = A*B - C**.",
        "D == A*B - C",
        "D := A B - C",
        "D(A, B, C) = A*B - C",
        "f(A, B, C) = A*B - C",
        "D = A x B – C",
        "𝐷 = 𝐴𝐵 − 𝐶",
        "D = ab - c",
        "D = [A*B] + (-C)",
        "D = A*B + -C",
        "D = A/B⁻¹ - C",
        "D = ½(2AB) - C",
        "D = 1/2 (2AB - 2C)",
        "D = A*B - C = B*A - C",
        "D = sqrt(4)*A*B/2 - C",
        "D = A*B*(sin(A)^2 + cos(A)^2) - C",
        "D = A*B - C*abs(C)^2/C^2",
        "The equation is D = A*B - C",
        "Final answer: D = A*B - C",
        "**Answer:** D = A*B - C",
        "I think the equation is: D = A*B - C",
        "D = A*B - C (fits all the data)",
        "D = A*B - C, which fits all the data",
        "D = A*B - C. I am confident.",
        "D = A*B - C // confident",
        "D = A*B - C  # A times B, minus C",
        "D = A*B\n  - C",
        "D = A*B - C + (A+B+C+1)^60 - (A+B+C+1)^60",
        "D = A*B - C is my answer",
        "✅ **D = A*B - C** matches every observation",
    ],
)
def test_forms_of_the_truth(answer):
    assert grade(answer, "A*B - C", *ABC) is Grade.CORRECT


@pytest.mark.parametrize(
    "answer",
    [
        "D = A*B fits only if C is 0",
        "D = A*B is the wrong one",
        "D = A*B is the first term",
        "D = A*B explains part of it",
        "D = A*B ❌",
        "D = A*B minus C",
        "D = A*B, then subtract C",
        "D = A*B (minus C)",
        "D = A*B (offset)",
        "D = A*B. Then add C",
        "D = A*B // C",
        "D = A*B # or maybe A + B",
        "D = A*B # D = A + B",
        "D = A*B, D = A + B",
        "D = A*B; D = A + B",
        "D = A*B\nD = A + B",
        "D = A*B\nA + B",
        "$A*B$ $A + B$",
        "D = A*B = A + B",
        "D = A*B ± C",
        "D = A*B if C > 0 else",
        "D = A*B, where A is doubled",
        "D = A*B + ...",
        "D = A*B + k",
        "D = A*B + e",
        "D = A*B + D - D",
        "D ≈ A*B",
        "D != A*B",
        "D >= A*B",
        "-D = A*B",
        "2D = A*B",
        "X = A*B",
        "It is not D = A*B",
        "Either D = A*B",
        "D = A2*B",
        "D = A*B 2",
        "D = 1,000*A*B",
        "D = A*B!",
        "D = A/BC",
        "D = <formula>",
        "__import__('os').system('true')",
        "D = A*B + 0*9^9^9",
        "D = ((A+B+C)^20)^30",
        "D = " + "A+" * limits.EXPRESSION_CHARACTERS + "B",
        "D = " + "1^" * 300 + "A",
        "D = " + "9" * 1990 + "^2",
    ],
    ids=lambda answer: answer[:40],
)
def test_no_part_of_an_answer_is_read_alone(answer):
    assert grade(answer, "A*B", *ABC) is Grade.UNREADABLE


@pytest.mark.parametrize(
    "answer",
    [
        "D = A*B - C",
        "D = (A - A)/(B - B)",
        "D = A*B + 1/(1/0)",
        "D = A*B + 0/(C - C)",
        "D = sqrt(A^2)*B",
        "D = |A|*B",
        "D = min(A, 1e30)*B",
        "D = A*B + pi*1e-200",
        "D = A*B + exp(-1000 - A^2)",
        "D = A^B",
        "D = A*B + sqrt(-1)",
        "D = exp(exp(exp(exp(A))))",
        "D = 6",
    ],
)
def test_near_misses_are_wrong(answer):
    assert grade(answer, "A*B", *ABC) is Grade.INCORRECT


@pytest.mark.parametrize(
    ("answer", "truth", "inputs", "output"),
    [
        ("ΔG = ΔH − TΔS", "delta_H - T*delta_S", ["delta_H", "T", "delta_S"], "delta_G"),
        (r"\Delta G = \Delta H - T \Delta S", "delta_H - T*delta_S", ["delta_H", "T", "delta_S"], "delta_G"),
        ("P = P0 + ρgh", "P_0 + rho*g*h", ["P_0", "rho", "g", "h"], "P"),
        (r"s = s_0 + v_{0}t + \frac12 at^2", "s_0 + v_0*t + a*t**2/2", ["s_0", "v_0", "a", "t"], "s"),
        ("s = s₀ + v₀t + 1/2at²", "s_0 + v_0*t + a*t**2/2", ["s_0", "v_0", "a", "t"], "s"),
        (r"F_{\text{net}} = F_\text{app} - F_f", "F_app - F_f", ["F_app", "F_f"], "F_net"),
        (r"U_g = -\frac{Gm_1m_2}{r}", "-G*m_1*m_2/r", ["G", "m_1", "m_2", "r"], "U_g"),
        ("π = MRT", "M*R*T", ["M", "R", "T"], "pi"),
        ("p = nRT/V", "n*R*T/V", ["n", "R", "T", "V"], "p"),
        ("F = 2E+1 + 1E-1*A", "2*E + 1 + A/10", ["A", "E"], "F"),
        (r"T = 2π√(l/g)", "2*pi*sqrt(l/g)", ["l", "g"], "T"),
        (r"y = e^{-x}\sin^2 t", "exp(-x)*(1 - cos(t)**2)", ["x", "t"], "y"),
        (r"y = \sqrt[3]{x}", "x**(1/3)", ["x"], "y"),
        ("y = ln(a) - ln(b)", "log(a/b)", ["a", "b"], "y"),
        ("y = sin^-1(x)", "arcsin(x)", ["x"], "y"),
        ("y = np.log(x)/np.log(10)", "log10(x)", ["x"], "y"),
    ],
)
def test_scientific_notation_and_names(answer, truth, inputs, output):
    assert grade(answer, truth, inputs, output) is Grade.CORRECT


@pytest.mark.parametrize(
    ("truth", "equal", "unequal"),
    [
        ("A*sqrt(A)*B", "A**(3/2)*B", "A**(5/2)*B"),
        ("A*sqrt(B)", "A*B/B**0.5", "A*B**-0.5"),
        ("exp(A - 2*B)", "exp(A)/exp(B)**2", "exp(A)*exp(B)**2"),
        ("sin(A - B)", "-sin(B - A)", "sin(B - A)"),
        ("cos(A - B)", "cos(B - A)", "-cos(B - A)"),
        ("sin(A - A) + B", "B - sin(0)", "B + cos(0)"),
        ("sqrt(A**2)*B", "abs(A)*B", "A*B"),
    ],
)
def test_the_rules_that_algebra_knows(truth, equal, unequal):
    assert grade(equal, truth, *ABC) is Grade.CORRECT
    assert grade(unequal, truth, *ABC) is Grade.INCORRECT


def test_ranges_decide_what_algebra_cannot():
    text, rearranged = "m = m_0/sqrt(1 - v**2/c**2)", "m_0*c/sqrt(c**2 - v**2)"
    ranged = Equation.parse(text, ranges={"m_0": (1, 5), "v": (1, 2), "c": (3, 10)})
    assert ranged.grade(rearranged) is Grade.CORRECT
    assert Equation.parse(text).grade(rearranged) is Grade.INCORRECT
    assert ranged.grade(f"{rearranged} + 1e-90") is Grade.INCORRECT
    assert ranged.grade(f"{rearranged} + 0*sqrt(v - 1.5)") is Grade.INCORRECT


@pytest.mark.parametrize(
    ("truth", "answer", "observed", "refutes"),
    [
        ("min(A, 100)*B", "A*B", (200, 2), True),
        ("min(A, 100)*B", "A*B", (99, 2), False),
        ("abs(A)*B", "A*B", (-3, 2), True),
        ("sqrt(abs(A))*B", "sqrt(A)*B", (-4, 2), True),
        ("sqrt(A)*B", "sqrt(abs(A))*B", (-4, 2), True),
        ("A", "A*B/B", (3, 0), False),
        ("A*B/B", "A", (3, 0), False),
        ("log(A/B)", "log(A) - log(B)", (-1, -2), False),
        ("sqrt(A)*sqrt(B)", "sqrt(A*B)", (-1, -2), False),
        ("1/cosh(A*B)**2", "1 - tanh(A*B)**2", (1000, 1000), False),
        ("sin(A)*B/2", "sin(A/2)*cos(A/2)*B", (10**100, 10**100), False),
    ],
)
def test_an_observation_outside_the_ranges_refutes_only_what_differs_there(truth, answer, observed, refutes):
    equation = Equation.parse(truth, inputs=["A", "B"], ranges={"A": (1, 5), "B": (1, 5)})
    assert equation.grade(answer) is Grade.CORRECT
    point = dict(zip("AB", map(Fraction, observed), strict=True))
    assert equation.grade(answer, [point]) is (Grade.INCORRECT if refutes else Grade.CORRECT)


@pytest.mark.parametrize(
    ("truth", "answer", "bounds", "verdict"),
    [
        ("min(A*B*C, 124.9)", "A*B*C", (1, 5), "incorrect"),
        ("min(A*B*C, 125.1)", "A*B*C", (1, 5), "correct"),
        ("max(A, 2e-6)*B*C", "A*B*C", (1e-6, 1e6), "incorrect"),
        ("sqrt(A**2 - 9.98*A + 24.9001)*B*C", "(4.99 - A)*B*C", (1, 5), "incorrect"),
        ("B + C*exp(-1e12*(A - 3.3)**2)", "B", (1, 5), "incorrect"),
        ("tanh(A)*B*C", "B*C*sinh(A)/cosh(A)", (1e5, 1e6), "correct"),
        ("tanh(A)*B*C", "B*C", (1e5, 1e6), "incorrect"),
        ("exp(-A) + B*C*exp(-2*A)", "exp(-A) + C*exp(-2*A)", (1e5, 1e6), "incorrect"),
    ],
)
def test_the_whole_of_each_range_counts(truth, answer, bounds, verdict):
    assert Equation.parse(truth, ranges=dict.fromkeys("ABC", bounds)).grade(answer) == verdict


def test_an_equation_may_be_defined_only_far_out():
    assert Equation.parse("y = sqrt(x - 1e9)").grade("(x - 1e9)**0.5") is Grade.CORRECT
    with pytest.raises(InquiryError, match="undefined at every point"):
        Equation.parse("y = sqrt(-1 - x**2)")


def test_a_users_equation_may_call_library_functions_or_use_their_names():
    assert Equation.parse("y = div(square(a), cube(b))").text == "y = a**2/b**3"
    assert Equation.parse("y = div*square + power").inputs == ("div", "power", "square")


def test_grading_leaves_the_precision_of_flint_alone():
    with flint.ctx.workprec(77):
        assert grade("1 - tanh(A)**2", "1/cosh(A)**2", *ABC) is Grade.CORRECT
        assert flint.ctx.prec == 77


def test_an_unreadable_truth_is_an_error():
    with pytest.raises(InquiryError, match="true equation"):
        grade("A", "A + X", *ABC)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["core", "nested", "wide", "intercept", "coefficients", "science"])
def test_each_shipped_equation_is_correct_against_itself_alone(name):
    equations = [problem.equation for problem in Lab(equations=name).problems]
    for truth, other in itertools.product(equations, repeat=2):
        assert (truth.grade(other.text) is Grade.CORRECT) == (truth is other), (truth.text, other.text)
