from dataclasses import replace
from fractions import Fraction
from math import isnan, log2
from typing import get_args

import pytest
from playing import member, record_of
from timelines import marked_step, timeline_of

from inquiry_eval import Equation, Finish, Hypothesis, Lab, Observation, Set, Thought, Unusable, il_ver
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.diagnosis import OUTCOMES, diagnose
from inquiry_eval.analysis.explanations import grade_explanation
from inquiry_eval.analysis.narrowing import narrowing_of
from inquiry_eval.environment.record import End
from inquiry_eval.steps import Advice, Hint, Polled, ToolUse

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
        ([Finish("D = 7")], "guessed"),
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


REFUTED = Hypothesis("B + C*A")


@pytest.mark.parametrize(
    ("early", "late", "step"),
    [
        ([], [], "finish("),
        ([REFUTED], [], "finish("),
        ([REFUTED], [Hypothesis("C*A + B"), REFUTED], "Hypothesis: C*A + B"),
        ([REFUTED], [Hypothesis("A*B + 5")], "finish("),
        ([], [REFUTED, Hypothesis("A*B + 5"), Hypothesis("C*A + B")], "Hypothesis: C*A + B"),
    ],
    ids=["never stated", "refuted later", "kept", "gone back to at the end", "gone back to"],
)
def test_the_mark_is_where_it_took_up_a_refuted_answer_for_good(early, late, step):
    record = record_of(TRUTH, ONES, *early, TELLING, *late, Set({"A": 9}), Finish("D = A*C + B"))
    assert "gives 13 where it had observed `{A: 2, B: 3, C: 5, D: 11}`" in timeline_of(record)
    assert step in marked_step(record, "WENT WRONG")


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
    known |= {"guessed": 0, "hypotheses_fit": 1, "terms_found": 0}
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
        timeline_of(record),
    ):
        unindented = "".join(line for line in text.splitlines() if not line.startswith("    "))
        assert "<script>" in text and not any(mark in unindented for mark in ("<script>", "![", "# big"))


def with_steps(truth, *steps, end="finished"):
    """A record with steps that no plain guide would give."""
    return replace(record_of(truth), steps=steps, end=end)


@pytest.mark.parametrize(
    ("steps", "early"),
    [
        ([Finish(TRUTH)], 1),
        ([ONES, Hypothesis("C + B*A"), TELLING, Finish(TRUTH)], 1),
        ([ONES, Hypothesis("A"), TELLING, Finish(TRUTH)], 0),
    ],
)
def test_solved_before_the_data_singled_it_out(steps, early):
    found = diagnose(record_of(TRUTH, *steps))
    assert found.values["solved_early"] == early == ("before the data had singled it out" in found.account)


def test_solved_early_needs_a_solution_and_a_family():
    assert isnan(diagnose(record_of(TRUTH, Hypothesis(TRUTH), Finish("D = A"))).values["solved_early"])
    assert isnan(diagnose(record_of(Equation.parse(TRUTH), Finish(TRUTH))).values["solved_early"])


def test_the_rival_is_never_the_answer():
    tried = 0
    for rival in Lab(variables=3).problems:
        record = record_of(TRUTH, ONES, Finish(rival.equation.text))
        found = diagnose(record)
        if found.outcome == "underdetermined":
            tried += 1
            assert rival.equation.grade(found.account.split("`")[1]) == "incorrect"
    assert tried == 8


@pytest.mark.parametrize("truth", [TRUTH, Equation.parse(TRUTH)], ids=["family", "no family"])
def test_with_no_experiment_nothing_is_said_to_fit(truth):
    found = diagnose(record_of(truth, Finish("D = A")))
    assert [key for key in OUTCOMES if found.values[key] == 1] == ["guessed"]
    assert "fit" not in found.account and "no experiment" in found.account


def test_the_first_of_the_failed_tries_is_marked():
    steps = [
        Unusable("early"),
        Thought("Hmm."),
        Unusable("first", "Done!"),
        Unusable("next"),
        Finish("D = ?"),
    ]
    assert "(first): Done!" in marked_step(with_steps(TRUTH, *steps), "WENT WRONG")
    assert diagnose(with_steps(TRUTH, end="limit")).turning_point is None


@pytest.mark.parametrize("end", [*get_args(End), None])
def test_every_end_has_its_words(end):
    found = diagnose(with_steps(TRUTH, end=end))
    assert found.account.startswith("There is no answer, because") and found.reason


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ({"end": "limit", "limit": "time"}, "the time limit"),
        ({"end": "limit", "limit": "calls"}, "the call limit"),
        ({"end": "stopped"}, "stopped without finishing"),
    ],
)
def test_a_limit_and_a_stop_are_named(ending, words):
    assert words in diagnose(replace(record_of(TRUTH, ONES), **ending)).account


def test_the_data_are_checked_at_the_digits_shown():
    truth = replace(Equation.parse("D = A/B"), digits=4)
    seen = Observation({"A": Fraction(2), "B": Fraction(3)}, Fraction("0.6667"))
    assert diagnose(with_steps(truth, seen, Finish("D = 2/3"))).outcome == "fits_data"
    assert "gives 0.6673 where" in diagnose(with_steps(truth, seen, Finish("D = 2.002/3"))).account


def test_what_the_guide_chose_is_marked_and_is_not_the_learners():
    record = with_steps(
        TRUTH,
        Hypothesis("A*B"),
        Advice("tutor", "Help.", "What about C?"),
        Polled(("A*B", "A*C")),
        Hypothesis("B*A", chosen_by="guide"),
        ToolUse("python", {"code": "print(6*7)"}, "42"),
        Finish(TRUTH, chosen_by="guide"),
    )
    found = behaviour_of(record)
    assert found.labels == ["new", "", "", "", "", ""]
    assert (found.values["hypotheses"], found.values["tool_calls"]) == (1, 1)
    assert isnan(found.values["repeated_hypothesis"])
    text = timeline_of(record)
    assert text.count("chosen by the guide") == 2
    assert all(part in text for part in ("tutor: What about C?", "A*B | A*C", "print(6*7)", "→ 42"))


def test_a_tutor_that_returns_nothing_is_counted_and_shown():
    record = with_steps(TRUTH, *(Advice("tutor", "Help.", text) for text in ("", "Vary C.", " ")))
    assert behaviour_of(record).values["empty_advice"] == 2
    assert timeline_of(record).count("NO ADVICE: the tutor returned nothing") == 2


def test_hints_are_counted_and_shown_and_the_debrief_is_only_shown():
    hint = Hint("Change one input, and leave every other one just as it was.", "cvs")
    record = with_steps(TRUTH, hint, Thought("Hmm."), hint, Finish(TRUTH))
    record = replace(
        record, debrief=(Hint("Reflect."), Thought("Rest.", "lesson")), debrief_problem="a limit"
    )
    values = behaviour_of(record).values
    assert (values["hints"], values["thoughts"]) == (2, 1)
    episode, debrief = " ".join(timeline_of(record).split()).split(" Debrief ")
    assert (episode.count("Hint (cvs): Change one input"), episode.count("just as it was")) == (2, 1)
    assert debrief == "Hint: Reflect. Thought (lesson): Rest. The debrief was cut short: a limit"


def test_each_cycle_has_a_heading_and_every_line_fits_a_small_window():
    steps = [ONES, Thought("Raising A " * 30), Hypothesis("A"), TELLING, Hypothesis(TRUTH), Finish(TRUTH)]
    lines = timeline_of(record_of(TRUTH, *steps, guide=il_ver)).splitlines()[1:]
    assert [line for line in lines if line[:1].strip()] == ["Cycle 1", "Cycle 2", "End"]
    assert lines[lines.index("Cycle 2") + 2].strip().startswith("2. {A: 2") and max(map(len, lines)) <= 80
    assert "Cycle" not in timeline_of(record_of(TRUTH, *steps))


def test_a_long_thought_is_shown_whole():
    words = [f"word{number}" for number in range(60)]
    shown = timeline_of(with_steps(TRUTH, Thought(" ".join(words)))).split()
    assert [word for word in shown if word.startswith("word")] == words
