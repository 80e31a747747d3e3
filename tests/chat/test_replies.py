from fractions import Fraction
from functools import cache

import pytest
from playing import PAPER_GUIDES, PROTOCOLS, cases

from inquiry_eval import Ask, Finish, Hypothesis, Lab, Set, Thought, Unusable, grade, limits
from inquiry_eval.chat.reading.replies import read_reply, up_to_first_action
from inquiry_eval.steps import is_learners

ABC = (["A", "B", "C"], "D")


@cache
def lab_for(guide, **arguments):
    return Lab(guide, variables=3, **arguments)


def chat_for(guide, **arguments):
    """A conversation about D = -A*B - C. The tests share their labs, which are slow to make."""
    lab = lab_for(guide, **arguments)
    return lab.conversation(next(problem for problem in lab.problems if problem.key == "D = -A*B - C"))


def taken(reply, guide="il", after=(), **options):
    chat = chat_for(guide, schedule="1")
    for earlier in after:
        chat.reply(earlier)
    known = len(chat.episode.notebook.steps)
    chat.reply(reply, **options)
    return [step for step in chat.episode.notebook.steps[known:] if is_learners(step)]


def action(reply):
    return next((step for step in taken(reply) if isinstance(step, Set | Finish)), None)


@pytest.mark.parametrize(
    "case",
    cases("replies.jsonl") + cases("more_replies.jsonl") + cases("vendor_replies.jsonl"),
    ids=lambda case: case["kind"],
)
def test_labelled_replies(case):
    found, expected = action(case["reply"]), case["action"]
    if expected is None:
        assert found is None
    elif "set" in expected:
        assert found == Set({name: Fraction(str(value)) for name, value in expected["set"].items()})
    else:
        assert grade(found.equation, expected["finish"], *ABC) == "correct"


@pytest.mark.parametrize(
    "reply",
    [
        "**Action**: `set(A=1, B=2)`",
        "### Action\nset(A=1, B=2)",
        "### Action:\n```python\nset(A=1, B=2)\n```",
        "1. Thought: go\n2. Action: set(A=1, B=2)",
        "> ACTION : SET(a = 1, b = 2)",
        "Step 3: Action: set(A=1; B=2)",
        "Action：set（A＝1，B＝2）",
        "Action: set A=1, B=2",
        "Action: set[A=1, B=2]",
        'Action: set({"A": "1", "B": 2.0})',
        "Action: set(\n  A=1,\n  B=2,\n)",
        "Action: set(A=1 and B=4/2)",
        "Action: I will call set(A=1, B=2) now.",
        r"Action: $\text{set}(A=1, B=2)$",
        "Next action: set(A=1, B=2)",
        "Thought: vary two Action: set(A=1, B=2)",
        "Thought: so far\n- set(A=5)\n- set(A=6)\nAction: set(A=1, B=2)",
        'Thought: I could write "Action: set(A=9)" here.\nAction: set(A=1, B=2)',
        "Thought: my last action: set(A=9) gave 3.\nAction: set(A=1, B=2)",
        "Action: decide what to vary\nAction: set(A=1, B=2)",
        "set(A=1, B=2)\nObservation: D = 5\nAction: finish(D = A)",
        "Observation: {A: 0, D: 0}\nThought: hm\nAction: set(A=1, B=2)",
        "<think>set(A=9)</think><think>no</think>Action: set(A=1, B=2)",
        "Action: set(A=1, B=2)\n<think>Action: set(A=9)",
    ],
)
def test_forms_of_an_action(reply):
    assert action(reply) == Set({"A": 1, "B": 2})


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "<think>Action: set(A=1)",
        "Action: set()",
        "Action: set(1, 2, 3)",
        "Action: set(A=1, A=2)",
        "Action: set(A=1, a=2)",
        "Action: set(A=nan)",
        "Action: set(A=B)",
        "Action: set(A=1,000)",
        "Action: set(A=1 or 2)",
        "Action: set(A=1e999)",
        "Action: set(A=9**9**9)",
        "Action: set(A=x)\nAction: set(A=1)",
        "Action: reset(A=1)",
        "set(A=1) gave 2, as I recall",
        "Thought: later I will finish(D = A).",
        "Action: finish(D = A) or finish(D = B)",
        "Action: finish(D = A)\nor\nAction: finish(D = B)",
        "Action: finish(D = A*B) + C",
        "Action: finish(D = A*B) - C)",
        "Thought: " + "x" * limits.REPLY_CHARACTERS + "\nAction: set(A=1)",
    ],
    ids=lambda reply: reply[:40],
)
def test_replies_with_no_action(reply):
    assert action(reply) is None


def test_a_free_reply_keeps_its_allowed_steps_up_to_the_first_action():
    reply = "Thought: a\nHypothesis: D = A\nVerdict: right\nThought: b\nAction: set(A=1)\nThought: c"
    assert taken(reply) == [Thought("a"), Hypothesis("D = A"), Thought("b"), Set({"A": 1})]
    assert taken(reply, "aot") == [Thought("a"), Thought("b"), Set({"A": 1})]
    assert taken(reply, "ao") == [Set({"A": 1})]


def test_a_guided_request_takes_the_first_step_of_its_kind():
    reply = "Hypothesis: D = A\nAction: set(A=1)\nThought: a\nThought: b\nAction: finish(D = B)"
    expected = [Set({"A": 1}), Thought("a"), Hypothesis("D = A"), Finish("D = B")]
    assert [taken(reply, "gil", [reply] * turn) for turn in range(4)] == [[step] for step in expected]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("D = A - C", "D = A - C"),
        ("**Hypothesis: D = A**2 - C**", "D = A**2 - C"),
        ("Based on the rows, my guess follows.\n\n$$D = A - C$$\n\nCheck: D = 4 - 2 = 2", "$$D = A - C$$"),
        (
            "Hypothesis: D = A if C > 1\nD = B otherwise\nI will test C next.",
            "D = A if C > 1\nD = B otherwise",
        ),
        ("Hypothesis: D = A - C\nThis gives 4 - 2 = 2, as seen.", "D = A - C"),
    ],
)
def test_the_hypothesis_in_a_reply(reply, expected):
    assert taken(reply, "gil", ["set(A=1)", "It is 0."]) == [Hypothesis(expected)]


@pytest.mark.parametrize(
    "reply", ["Hypothesis: D = A - C\nor maybe\nA + C", "D = A - C\nD = A + C", "I cannot tell."]
)
def test_a_reply_with_no_one_hypothesis_is_corrected(reply):
    assert taken(reply, "gil", ["set(A=1)", "It is 0."]) == []


def test_a_copy_of_our_placeholder_is_no_thought():
    assert taken("...", "gil", ["set(A=1)", ""]) == []


def test_the_end_of_a_cut_off_reply_is_not_trusted():
    assert taken("Hypothesis: D = -A*B", "gil", ["set(A=1)", "ok"], cut_off=True) == []
    assert taken("Action: set A=1, B=2", cut_off=True) == []
    assert taken("Action: set(A=1)\nObservation: D = 1", cut_off=True) == [Set({"A": 1})]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("guide", PAPER_GUIDES)
def test_no_small_model_reply_breaks_an_episode(guide, protocol):
    replies = [case["text"] for case in cases("small_model_replies.jsonl")]
    used = 0
    while used < 3 * len(replies):
        chat = chat_for(guide, protocol=protocol)
        while chat.request():
            chat.reply(replies[used % len(replies)])
            used += 1
        record = chat.episode.record
        assert record.end in ("finished", "format") and record.outcome != "correct"
        assert all("\n" not in step.problem for step in record.steps if isinstance(step, Unusable))


def test_a_copy_of_the_blank_form_is_no_step():
    copied = "Thought: `Thought: <text>`\nHypothesis: D = `Thought: <text>`\nAction: set(A=1)"
    assert taken(copied) == [Set({"A": 1})]
    assert taken("`Hypothesis: D = <formula>`\nHypothesis: D = A*B") == [Hypothesis("D = A*B")]
    assert taken("Thought: A is <text> here") == [Thought("A is <text> here")]
    assert not any(isinstance(step, Thought) for step in taken("<text>", "gil", after=["set(A=1)"]))


def test_a_final_answer_is_a_finish_only_where_one_may_be_given():
    reply = "Final Answer: D = A*B"
    assert read_reply(reply, Ask({Finish}), *ABC) == [Finish("D = A*B")]
    assert read_reply(reply, Ask({Hypothesis}), *ABC) == [Hypothesis(reply)]
    assert read_reply(reply, Ask({Thought}), *ABC) == [Thought(reply)]
    assert read_reply(reply, Ask({Finish}), *ABC, cut_off=True) == []


@pytest.mark.parametrize(
    "reply",
    [
        "Previous Action: set(A=1)\nObservation: D = 1\nAction: set(A=2)",
        r"\[\boxed{\text{set}\left(A=2\right)}\]",
    ],
)
def test_the_history_keeps_a_reply_to_the_end_of_its_real_action(reply):
    assert up_to_first_action(f"{reply}\nObservation: D = 9") == reply


def test_an_earlier_hypothesis_is_not_offered_again():
    assert taken("Thought: a\nHypothesis (previous): D = A\nHypothesis: D = B")[1:] == [Hypothesis("D = B")]
