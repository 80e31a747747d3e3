"""Whether a Thought's claims of change and of fit are borne out. None means that it does not count."""

import json
import random
from fractions import Fraction
from math import isnan

import pytest
from playing import record_of
from timelines import marked_step

from inquiry_eval import Hypothesis, Observation, Set, Thought
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.judging import judge_prompt, read_judgement
from inquiry_eval.evidence.labelling import Labeller

ONE = [(1, 1, 2)]
A_UP = [(1, 1, 2), (2, 1, 3)]
THEN_B = [(1, 1, 2), (2, 1, 3), (2, 3, 1)]
BOTH = [(1, 1, 2), (2, 5, 1)]
TWO_SLOPES = [(1, 1, 1), (2, 1, 2), (2, -5, -10), (3, -5, -15)]


def label(text, rows, hypothesis=None, **precision):
    exact = [[None if value is None else Fraction(str(value)) for value in row] for row in rows]
    steps = [Observation({"A": a, "B": b}, d) for a, b, d in exact]
    steps += [Hypothesis(hypothesis)] if hypothesis else []
    return Labeller("AB", "D", **precision).labels([*steps, Thought(text)])[-1].thought


def verdict(*arguments, **precision):
    return label(*arguments, **precision).claim_true


@pytest.mark.parametrize(
    ("text", "rows", "expected"),
    [
        ("Increasing A from 1 to 2 increased D by 1.", A_UP, True),
        ("Increasing A from 1 to 2 increased D by 0.5.", A_UP, False),
        ("Increasing A from 1 to 2 decreased D by 1.", A_UP, False),
        ("Changing A while keeping B constant increased D by 1, suggesting that D depends on A.", A_UP, True),
        ("I changed A from 1 to 2. This increased D from 2 to 4.", A_UP, False),
        ("The input A was changed from 1 to 2, and the output D went up by one.", A_UP, True),
        ("A: 1 -> 2, D: 2 -> 3", A_UP, True),
        ("An increase in A of 1 led to an increase in D of 2.", A_UP, False),
        ("Doubling A doubled D.", A_UP, False),
        ("Doubling A raised D by 50%.", A_UP, True),
        ("Changing A had no effect on D.", A_UP, False),
        ("Changing A did not change D.", [(1, 1, 2), (2, 1, 2)], True),
        ("D fell by 2 when B rose by 2.", THEN_B, True),
        ("D rose by 2 when B rose by 2.", THEN_B, False),
        ("Raising A raised D by 1, and raising B lowered D by 2.", THEN_B, True),
        ("Raising A raised D by 1, and raising B raised D by 2.", THEN_B, False),
        ("Tripling B made D fall by a factor of 3.", THEN_B, True),
        ("D decreased by 2.", THEN_B, True),
        ("D increased.", THEN_B, False),
        ("Doubling A doubled D.", [(1, 1, -2), (2, 1, -4)], True),
        ("Doubling A halves D.", [(2, 1, 2), (1, 1, 4)], True),
        # Rounding and hedges
        ("Increasing A caused D to increase by a factor of approximately 2.", [(1, 1, 2), (2, 1, 4.3)], True),
        ("Increasing A caused D to increase by a factor of approximately 2.", A_UP, False),
        ("Increasing A increased D by 0.33.", [(1, 3, 0.333333), (2, 3, 0.666667)], True),
        ("Increasing A increased D by 1/3.", [(1, 3, 0.333333), (2, 3, 0.666667)], True),
        ("Increasing A increased D by 1.", [(1, 1, 2), (2, 1, 3.4)], None),
        ("Lowering A lowered D by a factor of approximately 0.98.", [(9, 1, 27), (8, 1, 24)], False),
        ("Lowering A lowered D by a factor of approximately 0.89.", [(9, 1, 27), (8, 1, 24)], True),
        ("Lowering A lowered D by a factor of about 0.9.", [(9, 1, 27), (8, 1, 24)], True),
        ("Increasing A increased D by about 100.", [(1, 1, 2), (2, 1, 109)], True),
        ("Increasing A increased D by about 153.", [(1, 1, 2), (2, 1, 142)], False),
        # Brackets, and words between the cause and the effect
        ("A rose, and D increased by a factor of (3/2), resulting in 3.", A_UP, True),
        ("A rose, and D increased by a factor of (6/5).", A_UP, False),
        (r"A rose, and D increased by a factor of $\frac{3}{2}$.", A_UP, True),
        ("Increasing A increased D by (2).", A_UP, False),
        ("Increasing A changed D from 2 (a prime) to 4.", A_UP, False),
        ("A rose. That grew a divisor, leading to D decreasing slightly (from 2 to 3).", A_UP, False),
        ("A rose. That grew a factor, leading to D increasing sharply (from 2 to 3).", A_UP, True),
        ("A rose past B, so D fell from 2 to 3.", A_UP, False),
        # Experiments that never ran
        ("Increasing A from 1 to 2 increased D by 1.", ONE, False),
        ("Increasing B increased D.", A_UP, False),
        ("Increasing A from 2 to 3 increased D by 1.", A_UP, False),
        ("Increasing B increases D.", A_UP, None),
        ("When B is doubled, D is doubled.", A_UP, None),
        # Which observations it is about
        ("Increasing A decreased D by 5.", TWO_SLOPES, True),
        ("Increasing A increased D by 1.", TWO_SLOPES, False),
        ("Earlier, increasing A increased D by 1.", TWO_SLOPES, True),
        ("Increasing A from 1 to 2 increased D by 1.", TWO_SLOPES, True),
        ("Increasing A increases D.", TWO_SLOPES, None),
        ("Increasing A increases D.", BOTH, None),
        ("I increased A and increased B, and D fell by 1.", BOTH, True),
        ("Increasing A increased D by 7.", BOTH, False),
        ("Increasing A increases D by 2.", [(1, 1, 2), (4, 1, 8)], None),
        ("Increasing A increased D.", [(0, 1, None), (2, 1, 3)], None),
        # No claim, or not a clear one
        ("If increasing A increased D by 5, the slope would be 5.", A_UP, None),
        ("Did increasing A increase D by 5?", A_UP, None),
        ("I expected that increasing A decreased D.", A_UP, None),
        ("Increasing A should decrease D.", A_UP, None),
        ("Increasing A did not decrease D.", A_UP, None),
        ("Next I will increase B. D increased by 5 at most.", A_UP, None),
        ("When B is negative, increasing A decreases D.", A_UP, None),
        ("Increasing A decreases D when B is negative.", A_UP, None),
        ("Increasing A increased D by 2*B - 1.", A_UP, None),
        ("Increasing A increased D by 3 less than I had hoped.", A_UP, None),
        ("Increasing A and B increased D by 4.", A_UP, None),
        ("Increasing A decreased B/D.", A_UP, None),
        ("Increasing A decreased D/A.", A_UP, None),
        ("Setting A to 1 changed D to 2.", ONE, None),
        ("No input was changed, so D remained the same.", ONE, None),
        ("D is 3.", A_UP, None),
    ],
)
def test_claims(text, rows, expected):
    assert verdict(text, rows) is expected


@pytest.mark.parametrize(
    ("text", "rows", "precision", "expected"),
    [
        ("Changing A did not change D.", [(1, 1, 100), (2, 1, 103)], {"noise": 0.02}, True),
        ("Increasing A increased D.", [(1, 1, 100), (2, 1, 99)], {"noise": 0.02}, None),
        ("Doubling A doubled D.", [(1, 1, 10), (2, 1, 26)], {"noise": 0.1}, True),
        ("Increasing A increased D by 25.", [(1, 1, 12340), (2, 1, 12370)], {"digits": 4}, True),
    ],
)
def test_noise_and_the_digits_shown_are_allowed_for(text, rows, precision, expected):
    assert (verdict(text, rows), verdict(text, rows, **precision)) == (False, expected)


@pytest.mark.parametrize(
    ("text", "rows", "confounded", "claim_true"),
    [
        ("Increasing A by 1 decreased D by 1.", BOTH, True, None),
        ("Increasing A decreases D.", BOTH, True, None),
        ("Increasing A lowered D by 1. Increasing B lowered D by 1.", BOTH, True, None),
        ("Increasing B lowered D by 2.", [*A_UP, (3, 3, 1)], True, None),
        ("Increasing A by 1 increased D by 1.", A_UP, False, True),
        ("Increasing A by 1 increased D by 7.", A_UP, False, False),
        ("Increasing A by 1 increased D by 1.", [*A_UP, (3, 5, 4)], False, True),
        ("I increased A and increased B, and D fell by 1.", BOTH, False, True),
        ("Increasing A lowered D by 1, but B changed too.", BOTH, False, True),
        ("Increasing A lowered D by 1. Next I will increase B.", BOTH, True, None),
        ("D fell by 1.", BOTH, None, True),
    ],
)
def test_a_change_credited_to_one_of_several_inputs_is_confounded(text, rows, confounded, claim_true):
    found = label(text, rows)
    assert (found.confounded, found.claim_true) == (confounded, claim_true)


# A + B fits the first and the last of these, and A*B + 1 fits them all.
THREE = [(1, 1, 2), (2, 3, 7), (4, 1, 5)]


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        ("This aligns with the hypothesis D = A ** 2 - B.", None, False),
        ("This aligns with the hypothesis D = A **2 - 11 * B.", None, True),
        ("**D = A*B + 1** fits all the data.", None, True),
        ("D = A + B fits all the data.", None, False),
        ("The output is 5, which matches A + B.", None, True),
        ("For A=2 and B=3 I got 7. This matches A + B.", None, False),
        ("For A=2, B=3: A + B = 2 + 3 = 5 (which matches D)", None, False),
        ("The hypothesis that D is the sum of A and B holds across all experiments.", None, False),
        ("My hypothesis is consistent with the observations.", "D = A + B", False),
        ("My hypothesis is consistent with the observations.", "D = A*B + 1", True),
        ("Let me try D = A*B + 1. This formula matches every row.", "D = A + B", True),
        ("The previous hypothesis didn't fit the data.", "D = A + B", True),
        ("The data contradict my hypothesis.", "D = A*B + 1", False),
        # No claim, or not a clear one
        ("My hypothesis didn't work.", "D = A*B + 1", None),
        ("My hypothesis matches the first and third rows.", "D = A + B", None),
        ("My hypothesis fits some rows but not others.", "D = A + B", None),
        ("My hypothesis almost fits the data.", "D = A + B", None),
        ("Does my hypothesis fit the data?", "D = A + B", None),
        ("Let me check whether D = A + B fits the data.", None, None),
        ("I need the formula that fits all the data.", "D = A + B", None),
        ("D rises with A, which is consistent with my hypothesis.", "D = A", None),
        ("The data are consistent with 2*A.", "D = A", None),
        ("The data match D = A*B plus a constant.", None, None),
        ("The data match D = A*B + something.", "D = A", None),
        ("The formula does not match the hidden equation.", "D = A*B + 1", None),
        ("My hypothesis matches the data.", None, None),
    ],
)
def test_claims_that_a_formula_matches_the_data(text, hypothesis, expected):
    assert verdict(text, THREE, hypothesis) is expected


def test_a_formula_matches_within_the_noise():
    case = "D = A*B matches the data.", [(10, 10, 103)]
    assert (verdict(*case), verdict(*case, noise=0.02)) == (False, True)


@pytest.mark.parametrize(
    ("text", "rows", "fault"),
    [
        ("Doubling A doubled D.", A_UP, 'it says "doubled D", but D rose from 2 to 3, a factor of 1.5'),
        ("Increasing B increased D.", A_UP, "but no two observations differ in the way that it says"),
        ("Increasing A lowered D by 1.", BOTH, 'it says "lowered D by 1", but B changed too'),
        ("D = A*B fits the data.", A_UP, "A*B gives 1 where it had observed `{A: 1, B: 1, D: 2}`"),
        ("Check: 2*1 + 2 = 3, as observed.", A_UP, "2*1 + 2 = 3 is wrong"),
    ],
)
def test_a_fault_says_what_was_false(text, rows, fault):
    assert label(text, rows).fault.endswith(fault)


def test_a_true_report_of_the_last_experiment_is_true_and_one_with_the_wrong_size_is_false():
    draw = random.Random(0)
    for _ in range(100):
        points = [(draw.randint(1, 9), draw.randint(1, 9)) for _ in range(draw.randint(1, 5))]
        (a, b), new = points[-1], draw.randint(10, 20)
        sign = draw.choice([1, -1])
        rows = [(x, y, sign * x * y + y) for x, y in [*points, (new, b)]]
        text = f"Changing A from {a} to {new} {'raised' if sign > 0 else 'lowered'} D by {{}}."
        size = (new - a) * b
        assert (verdict(text.format(size), rows), verdict(text.format(size + 1), rows)) == (True, False)


def episode(*texts):
    thoughts = [step for text in texts for step in (Thought(text), Set({"A": 2}))]
    return record_of("D = A + B", Set({"A": 1, "B": 1}), Set({"A": 2}), *thoughts)


def test_the_share_counts_only_what_can_be_checked_and_a_false_claim_is_marked():
    record = episode("Raising A raised D by 1.", "Raising A raised D by 0.5.", "Hmm.")
    found = behaviour_of(record)
    assert found.values["claims_true"] == 1 / 2
    assert 'FALSE CLAIM: it says "raised D by 0.5", but D rose from 2 to 3, by 1' in marked_step(
        record, "FALSE"
    )
    assert isnan(behaviour_of(episode("Hmm.")).values["claims_true"])


def test_the_share_of_confounded_thoughts_holds_under_a_judge_too():
    first, claim = Set({"A": 1, "B": 1}), Thought("Raising A raised D.")
    record = record_of(
        "D = A + B", first, Set({"A": 2, "B": 2}), claim, Set({"A": 3}), claim, Thought("Hmm.")
    )
    reply = [{"thought": n, "label": "other", "verification": False, "claim_true": True} for n in (1, 2, 3)]
    for judged in (None, read_judgement(json.dumps(reply), record)):
        found = behaviour_of(record, judged)
        assert found.values["confounded"] == 1 / 2 and found.labels[4].split()[1:] == ["confounded"]
    assert "B changed too" in marked_step(record, "CONFOUNDED")


def test_a_judge_settles_only_the_claims_that_the_rules_cannot():
    record = episode("Raising A raised D by 0.5.", "A bump to A is worth one on D.", "Hmm.")
    reply = [
        {"thought": number, "label": "other", "verification": False, "claim_true": claim}
        for number, claim in enumerate([True, True, None], 1)
    ]
    judged = read_judgement(json.dumps(reply), record)
    assert [label.claim_true for label in judged.values()] == [False, True, None]
    assert behaviour_of(record, judged).values["claims_true"] == 1 / 2
    assert "claim_true" in judge_prompt(record)
