"""Agreement with model-labelled Thoughts. Do not tune the rules on the unseen files."""

from fractions import Fraction

import pytest
from hypothesis import given, strategies as st
from playing import cases

from inquiry_eval import Hypothesis, Observation, Thought
from inquiry_eval.evidence.labelling import Labeller
from inquiry_eval.evidence.thoughts.rules import KINDS
from inquiry_eval.spot_check.agreement import kappa


def labelled(case):
    seen = [
        Observation(
            dict(zip(case["inputs"], map(Fraction, map(str, values)), strict=True)),
            None if result in (None, "undefined") else Fraction(str(result)),
        )
        for *values, result in case["observations"]
    ]
    steps = [*seen, *([Hypothesis(case["hypothesis"])] if case["hypothesis"] else []), Thought(case["text"])]
    return Labeller(case["inputs"], case["output"], digits=case.get("digits")).labels(steps)[-1].thought


def agreement(*names):
    """For each label, the number of Thoughts to which it applies on both sides, and Cohen's kappa."""
    labels = [(case, labelled(case)) for name in names for case in cases(f"thoughts/{name}.jsonl")]
    pairs = {
        "label": [(case["label"], ours.kind) for case, ours in labels],
        "verification": [(case["verification"], ours.verification) for case, ours in labels],
        "calculation": [(bool(case["calculation"]), ours.calculation) for case, ours in labels],
        "correct": [(case["correct"], ours.correct) for case, ours in labels],
        "claim_true": [(case.get("claim_true"), ours.claim_true) for case, ours in labels],
    }
    found = {}
    for key, both in pairs.items():
        if known := [pair for pair in both if None not in pair]:
            found[key] = len(known), kappa(known)
            print(names, key, found[key], "agree:", sum(theirs == ours for theirs, ours in known))
    print("claims that were model-labelled:", sum(theirs is not None for theirs, _ in pairs["claim_true"]))
    return found


@pytest.mark.parametrize("half", ["tuning", "unseen"])
def test_kappa_on_thoughts_from_played_episodes(half):
    found = agreement(f"real_{half}")
    assert found["label"][0] >= 98 and found["claim_true"][0] >= 40
    assert min(found[key][1] for key in ("label", "verification", "calculation", "claim_true")) >= 0.8


@pytest.mark.parametrize("half", ["tuning", "unseen"])
def test_kappa_on_thoughts_written_in_other_styles(half):
    found = agreement(f"{half}_1", f"{half}_2")
    assert found["label"][0] == 160 and min(value for _, value in found.values()) >= 0.8


@pytest.mark.parametrize(
    ("text", "kind", "verification"),
    [
        ("I raised A from 2 to 3 and D went from 10 to 13, a rise of 13 - 10 = 3.", "quantitative", False),
        ("A went up by 1, and D changed by 13 - 10 = 3.", "quantitative", False),
        ("Next I will set A = 2*3 = 6.", "other", False),
        ("3*3 + 4 = 13, which matches.", "other", True),
    ],
)
def test_arithmetic_verifies_only_if_it_tests_something(text, kind, verification):
    found = about_two_observations(text)
    assert (found.kind, found.verification) == (kind, verification)


def about_two_observations(text):
    seen = [[2, 3, 4, 10], [3, 3, 4, 13]]
    return labelled({"text": text, "inputs": "ABC", "output": "D", "observations": seen, "hypothesis": None})


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Increasing A from 1 to 2 caused D to increase by a factor of approximately 2.", "quantitative"),
        ("A rose, and D increased by a factor of (13/10).", "quantitative"),
        ("Increasing A made D grow by around 3.", "quantitative"),
        ("Increasing A made D grow by ~3.", "quantitative"),
        ("Increasing A from 1 to 2 caused D to increase.", "qualitative"),
        ("No input was changed, and D remained 13.", "statement"),
        ("None of the inputs were changed, and the output stayed at 13.", "statement"),
        ("I did not change any input. D is 13.", "statement"),
        ("A and B were not changed. D is 13.", "statement"),
        ("B was not changed, and raising A raised D.", "qualitative"),
        ("Raising B did not change D.", "qualitative"),
    ],
)
def test_hedged_sizes_and_inputs_left_alone(text, kind):
    assert about_two_observations(text).kind == kind


@pytest.mark.parametrize(
    ("text", "correct"),
    [
        ("My formula says 3 + 3 + 4 = 13, which is false.", True),
        ("It is not true that 3*4 = 13.", True),
        ("The hypothesis would need A + B + C = 13.", True),
        ("Is 3*4 = 13? No.", True),
        ("3*4 = 12 =/= 13", True),
        ("3*4 = 12, which is wrong.", True),
        ("3*4 = 11, which is wrong.", False),
        ("3*4 = 13, which is right.", False),
    ],
)
def test_a_denied_equality_is_not_wrong_arithmetic(text, correct):
    assert about_two_observations(text).correct is correct


def test_a_number_too_long_to_read_is_not_held_against_a_thought():
    label = about_two_observations(f"Raising A raised D by {'9' * 6000}.")
    assert (label.correct, label.claim_true) == (None, None)


WORDS = [
    *"ABD  =*/^()09%}½.?",
    *("1.5", "gives ", " doubled ", " rose by ", "formula ", "\\frac{", " matches ", "**", " from 1 to 2"),
]


@given(st.lists(st.sampled_from(WORDS), max_size=30).map("".join) | st.text(max_size=60))
def test_any_text_gets_a_consistent_label(text):
    case = {"inputs": "AB", "output": "D", "observations": [[1, 0, None], [2, 1, 2]], "hypothesis": "A/B"}
    label = labelled(case | {"text": text or " "})
    assert label.kind in KINDS and label.verification >= label.calculation >= (label.correct is not None)


def test_kappa_is_cohens():
    from statsmodels.stats.inter_rater import cohens_kappa

    table = [[20, 5, 1], [10, 15, 2], [0, 3, 9]]
    pairs = [(a, b) for a, row in enumerate(table) for b, count in enumerate(row) for _ in range(count)]
    assert kappa(pairs) == pytest.approx(cohens_kappa(table).kappa)
