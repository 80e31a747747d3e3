from dataclasses import replace
from math import isnan, log2

import pytest
from playing import member, record_of

from inquiry_eval import Equation, Finish, Hypothesis, Lab, Set, Thought, il_ver
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.diagnosis import OUTCOMES, diagnose
from inquiry_eval.analysis.explanations import grade_explanation, timeline
from inquiry_eval.analysis.narrowing import narrowing_of

TRUTH = "D = A*B + C"
ONES, TELLING = Set({"A": 1, "B": 1, "C": 1}), Set({"A": 2, "B": 3, "C": 5})


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ([Finish(TRUTH)], "solved"),
        ([TELLING, Hypothesis(TRUTH)], "no_answer"),
        ([Hypothesis(TRUTH), *[Finish("D = ?")] * 3], "no_answer"),
        ([TELLING, Hypothesis("C + BA"), Finish("D = A")], "abandoned"),
        ([ONES, TELLING, Finish("D = A*C + B")], "contradicts_data"),
        ([Set({"A": 1}), Finish("D = C/B")], "contradicts_data"),
        ([ONES, Finish("D = A*C + B")], "underdetermined"),
        ([Finish("D = 7")], "underdetermined"),
        ([TELLING, Finish("D = 11")], "outside_family"),
    ],
)
def test_exactly_one_outcome(steps, outcome):
    values = diagnose(record_of(TRUTH, *steps)).values
    assert [key for key in OUTCOMES if values[key] == 1] == [outcome]
    assert [key for key in OUTCOMES if isnan(values[key])] == ["fits_data"]


@pytest.mark.parametrize(
    ("end", "reason"),
    [("format", "format"), ("cut_off", "cut_off"), ("context", "limit"), ("limit", "limit")],
)
def test_why_there_is_no_answer(end, reason):
    assert diagnose(replace(record_of(TRUTH, ONES), end=end)).reason == reason


@pytest.mark.parametrize(
    ("early", "late", "step"),
    [
        ([], [], "finish("),
        ([Hypothesis("B + C*A")], [], "D: 11"),
        ([], [Hypothesis("B + C*A")], "Hypothesis"),
    ],
)
def test_the_refuting_observation_is_quoted_and_the_first_clash_is_marked(early, late, step):
    record = record_of(TRUTH, ONES, *early, TELLING, *late, Set({"A": 9}), Finish("D = A*C + B"))
    text = timeline(record, diagnose(record), behaviour_of(record).labels)
    assert "gives 13 where it had observed `{A: 2, B: 3, C: 5, D: 11}`" in text
    (marked,) = (line for line in text.splitlines() if "WENT WRONG" in line)
    assert step in marked


def test_information():
    record = record_of(TRUTH, ONES, ONES, TELLING, Set({"A": 9}), Finish(TRUTH))
    found = diagnose(record)
    # At all ones, the nine sums of an input and a product or quotient give 2.
    assert found.narrowing.counts == [58, 9, 9, 1, 1]
    assert found.narrowing.bits == pytest.approx([log2(58 / 9), 0, log2(9), 0])
    assert found.narrowing.best_bits == pytest.approx([log2(58), log2(9), log2(9), 0])
    assert (found.values["knowable_after"], found.values["candidates_left"]) == (3, 1)
    assert found.values["bits_ratio"] == pytest.approx(log2(58) / log2(58 * 81))


def test_a_probe_singles_out_every_core_equation():
    for problem in Lab().problems:
        assert narrowing_of(record_of(problem.equation, Set({"A": 0}))).best_counts == [1]


def test_candidates_count_at_the_precision_shown():
    record = record_of("D = A + B/C", Set({"A": 1, "B": 1, "C": 10**9}), Finish("D = A"))
    assert diagnose(record).outcome == "underdetermined"


def test_hypotheses_that_fit_are_kept_and_solve():
    steps = [
        ONES,
        Hypothesis("A*C + B"),
        TELLING,
        Hypothesis("B + A*C"),
        Hypothesis("A"),
        Hypothesis(TRUTH),
        Finish(TRUTH),
    ]
    values = diagnose(record_of(TRUTH, *steps)).values
    assert (values["hypotheses_fit"], values["kept_refuted"], values["solved_cycle"]) == (2 / 4, 1 / 3, 4)


def test_a_verdict_refutes_too():
    steps = [ONES, Hypothesis("A*C + B"), Finish("A*C + B")]
    assert isnan(diagnose(record_of(TRUTH, *steps)).values["kept_refuted"])
    assert diagnose(record_of(TRUTH, *steps, guide=il_ver)).values["kept_refuted"] == 1


def test_with_no_family_the_data_are_still_checked_and_the_rest_is_missing():
    truth = Equation.parse(TRUTH)
    assert diagnose(record_of(truth, TELLING, Finish("D = A"))).outcome == "contradicts_data"
    values = diagnose(record_of(truth, TELLING, Hypothesis("11"), Finish("D = 11"))).values
    known = {"solved": 0, "no_answer": 0, "abandoned": 0, "contradicts_data": 0, "fits_data": 1}
    known |= {"hypotheses_fit": 1, "terms_found": 0}
    assert {key: value for key, value in values.items() if not isnan(value)} == known


def test_noise_is_allowed_for():
    steps = [Set({"A": 100, "B": 100, "C": 1})] * 5 + [Finish("D = A*B - C")]
    assert diagnose(record_of(TRUTH, *steps, noise=0.05)).outcome == "underdetermined"
    assert diagnose(record_of(TRUTH, *steps)).outcome == "contradicts_data"


def test_a_family_too_large_is_missing_and_not_guessed():
    assert (
        narrowing_of(record_of(member("H = (A + B)*C + D + E + F + G", brackets=True), Set({"A": 1}))) is None
    )


def test_model_text_stays_text_in_explanations():
    hostile = "`![x](http://127.0.0.1/x) | <script>\n# big"
    record = record_of(TRUTH, Thought(hostile), TELLING, *[Finish(hostile)] * 3)
    for text in (
        grade_explanation(record, record.outcome),
        timeline(record, diagnose(record), behaviour_of(record).labels),
    ):
        unindented = "".join(line for line in text.splitlines() if not line.startswith("    "))
        assert "<script>" in text and not any(mark in unindented for mark in ("<script>", "![", "# big"))
