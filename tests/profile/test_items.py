"""Items are what their keys say, and replies are read as they are meant."""

import json
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies

from inquiry_eval import Equation, InquiryError
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.datasets.split import is_in
from inquiry_eval.equations.families.members import Family, members
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.numbers import rounded
from inquiry_eval.lab.profile_run import ProfileRun
from inquiry_eval.profile.items import SKILLS, Item, Question, Row, point_of
from inquiry_eval.profile.probe import Probe, ProbeRecord
from inquiry_eval.profile.suite import items_of
from inquiry_eval.profile.wording import prompt_for, question_in


def drawn(skill, count=24, **options):
    return list(items_of([skill], count, **options).values())


def members_that_fit(question):
    """Goes through the family one by one, with none of the code that draws the items."""
    family = members(Family(), question.inputs)
    return sum(
        all(rounded(evaluate(member, point_of(row.values))) == row.result for row in question.rows)
        for member in map(family.member, range(family.size))
    )


def test_the_keys_of_infer_and_stop_are_right():
    assert {members_that_fit(item.question) for item in drawn("infer", 4)} == {1}
    assert all(item.key == (members_that_fit(item.question) == 1) for item in drawn("stop"))


def test_a_refuted_hypothesis_narrowly_misses_one_row_in_any_place():
    places = set()
    for item in drawn("check", 160):
        hypothesis = Equation.parse(item.question.formulas[0])
        misses = [
            abs(hypothesis.value_at(point_of(row.values)) / row.result - 1) for row in item.question.rows
        ]
        assert sum(map(bool, misses)) == (not item.key) and max(misses) <= Fraction(1, 10)
        places |= {place for place, miss in enumerate(misses) if miss}
    assert places == set(range(8))


def test_the_score_of_an_experiment_is_its_entropy_over_the_layouts():
    """The boundary lies after A = 40, 41, 42 or 43, and the laws agree where B is 1."""
    rows = (Row((40, 2, 2), Fraction(82), 1), Row((44, 2, 2), Fraction(24), 2))
    item = Item(Question("explore", rows, ("D = A*B + C", "D = A/B + C")), "easy", (42, 5, 5), 0, "")
    points = [(42, 9, 70), (41, 9, 70), (43, 9, 70), (40, 9, 70), (44, 9, 70), (42, 1, 70)]
    scores = [ProbeRecord(item, point).score for point in points]
    assert scores == pytest.approx([1, 0.811278, 0.811278, 0, 0, 0], abs=1e-6)


@pytest.mark.parametrize("skill", ["check", "stop"])
def test_yes_and_no_are_balanced_at_each_difficulty_and_size(skill):
    kinds = Counter((item.difficulty, len(item.question.inputs), item.key) for item in drawn(skill))
    assert len(set(kinds.values())) == 1 and {key for *_, key in kinds} == {True, False}


@pytest.mark.parametrize("split", ["train", "test"])
def test_every_equation_is_on_its_side_of_the_split(split):
    for item in items_of(SKILLS, 4, split=split).values():
        assert all(is_in(split, Equation.parse(text)) for text in item.question.formulas or [item.key])


def test_a_larger_count_adds_items_and_a_seed_changes_them():
    assert drawn("check", 4) == drawn("check", 8)[:4]
    assert not set(drawn("check", 8)) & set(drawn("check", 8, seed=1))
    runs = [{}, {"seed": 1}, {"protocol": "single_prompt"}, {"count": 2}]
    assert len({ProfileRun({"skills": "check", "count": 1} | one).fingerprint for one in runs}) == len(runs)


def test_a_prompt_is_short_and_holds_the_question_and_no_more():
    for item in items_of(SKILLS, 24).values():
        prompt = Probe(item, "text").messages[0].content
        assert question_in(prompt) == item.question and len(prompt) < 1000
        assert prompt == prompt_for(item.question, with_tools=False)
        assert item.reason not in prompt and (item.question.skill != "infer" or item.key not in prompt)


def test_a_record_is_stored_with_its_types_and_a_later_format_is_refused():
    for item in items_of(SKILLS, 2).values():
        record = ProbeRecord(item, item.key, ("why",), "finished")
        stored = json.loads(json.dumps(record.to_json()))
        again = ProbeRecord.from_json(stored)
        assert again == record and type(again.answer) is type(item.key) and again.score == 1
        assert replace(again, answer=None).score == 0
    with pytest.raises(InquiryError, match="format 2"):
        ProbeRecord.from_json(stored | {"format": 2})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"skills": "infer,chek"}, "Did you mean 'check'"),
        ({"count": 0}, "count cannot be 0"),
        ({"count": 50_000}, "5,000 items"),
        ({"equations": "ladder"}, "equations does not apply"),
        ({"protocol": "tool"}, "Did you mean 'tools'"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(InquiryError, match=cause):
        ProfileRun(arguments)


def answer_to(skill, *reply, **options):
    probe = Probe(drawn(skill, 1)[0], "tools")
    probe.reply(*reply, **options)
    return probe.record.answer


YES_OR_NO = {
    True: [
        "Answer: yes",
        "Row 1: no error.\nRow 2: no error.\n\n**Answer:** Yes.",
        "<think>Answer: no</think>The answer is yes, since every row agrees.",
        "Final Answer: $\\boxed{\\text{Yes}}$",
        '{"name": "answer", "arguments": {"answer": "yes"}}',
        "Yes, no other equation fits.",
        "It all adds up.\n\n**Yes**",
        "### Answer\nYes",
        "`Answer:` yes",
        "Answer: Yes it fits",
    ],
    False: [
        "no",
        "No, the hypothesis does not fit.",
        "Observation: {A: 1}\nThat fails.\nAnswer: No\n\nAnswer: no",
        "If all fit, the answer is yes.\nRow 2 fails.\nAnswer: no",
        "Row 2 fails.\nSo the answer is **no**.",
        "Answer: no because row 2 fails",
        "\\boxed{no}",
        "<answer>no</answer>",
        'answer(answer="no")',
        "Action: answer(no)",
    ],
    None: [
        "",
        "End your reply with `Answer:` followed by yes or no.",
        "Answer: yes or no",
        "Answer: yes/no",
        "Answer: yes\nWait, row 3 fails.\nAnswer: no",
        "Answer: no other equation fits",
        "Answer: not sure",
        "If all fit, the answer is yes.\nRow 2 fails, so it does not fit.",
        "Answer: nothing else fits",
        "No other equation fits.",
        "Yes, but wait, the last row fails.",
        "Yes, let us check.\nRow 2 fails, so it does not fit.",
        "<think>Answer: yes",
        "Row 1: yes\nRow 2: no",
    ],
}


@pytest.mark.parametrize(("reply", "meant"), [(one, key) for key, own in YES_OR_NO.items() for one in own])
def test_yes_or_no_in_text(reply, meant):
    assert answer_to("stop", reply) is meant


def test_calls_and_cut_off_replies():
    assert answer_to("check", "Answer: yes", [ToolCall("functions.answer", {"answer": "No"})]) is False
    assert answer_to("check", "", [ToolCall("answer", {"answer": True})]) is True
    assert answer_to("check", "", [ToolCall("finish", {"answer": "yes"})]) is None
    assert answer_to("check", "", [ToolCall("answer", {"answer": "no"})], cut_off=True) is None
    assert answer_to("check", "Answer: no", cut_off=True) is None
    assert answer_to("check", "Answer: no\nThat is becau", cut_off=True) is False


def test_experiments_and_equations():
    assert answer_to("explore", "Observation: {A: 1}\nAction: set(c=3, A=1, B=100.0)") == (1, 100, 3)
    for values in ("A=1, B=2", "A=0, B=2, C=3", "A=1.5, B=2, C=3", "A=1, B=2, C=101"):
        assert answer_to("explore", f"Action: set({values})") is None
    assert answer_to("infer", "Hypothesis: C = A\nNo.\nFinal Answer: C = A*B") == "C = A*B"
    assert answer_to("infer", "Action: finish(C = A +)") is None


@pytest.mark.parametrize("draft", ["finish(C = -16)", "finish(C =)", "finish(C ="])
def test_the_last_equation_counts_and_not_a_draft(draft):
    assert answer_to("infer", f"Action: {draft}\n\nLet me see.\n\nAction: finish(C = A - B)") == "C = A - B"


@pytest.mark.parametrize(
    "form", ["`Action: finish(C =` {} `)`", "Action: finish(C = {} `)`", "Action: finish(C = {}, `)`"]
)
def test_the_prompts_own_backticks_may_be_copied(form):
    (item,) = drawn("infer", 1)
    assert ProbeRecord(item, answer_to("infer", form.format(item.key.partition("= ")[2]))).score == 1


def test_the_last_action_counts_unless_it_is_cut_off():
    draft = "Action: set(A=1, B=1, C=1)\nBetter:\nAction: "
    assert answer_to("explore", f"{draft}set(A=2, B=3, C=4)") == (2, 3, 4)
    assert answer_to("explore", f"{draft}set(A=2, B=3, C=") is None
    assert answer_to("explore", f"{draft}set(A=2, B=3, C=", cut_off=True) == (1, 1, 1)
    calls = [ToolCall("finish", {"equation": equation}) for equation in ("C = A", "C = A*B")]
    assert answer_to("infer", "", calls) == "C = A*B"


@settings(max_examples=40)
@given(strategies.sampled_from(SKILLS), strategies.text(), strategies.sampled_from(["text", "single_prompt"]))
def test_any_reply_is_corrected_at_most_twice(skill, text, protocol):
    probe = Probe(drawn(skill, 1)[0], protocol)
    while not probe.record.end:
        assert [one.role for one in probe.messages][::2] == ["user"] * (len(probe.messages) // 2 + 1)
        probe.reply(text)
    assert len(probe.record.rejections) == (3 if probe.record.answer is None else 0)
