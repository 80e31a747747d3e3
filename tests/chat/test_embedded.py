"""Steps written as JSON, as lists of calls or as code, and where a reply's first action ends."""

import pytest
from hypothesis import given, strategies as st

from inquiry_eval import Ask, Finish, Hypothesis, Set, Thought
from inquiry_eval.chat.reading.replies import read_reply, up_to_first_action
from inquiry_eval.steps import Malformed, ToolUse

CALL = '{"name": "set", "arguments": {"A": 1}}'
CODE = """for x in (1, 2):  # it's 1) a loop
    print("Action: finish(D = A)", ')', "<|end|>")

set(data)
Observation: int = 3
{"name": "finish", "arguments": {"equation": "D = A"}}"""


def steps(reply, cut_off=False):
    return read_reply(reply, Ask({Set, Finish, Thought, Hypothesis}), "ABC", "D", cut_off)


@pytest.mark.parametrize(
    "reply",
    [
        f"<tool_call>{CALL}</tool_call> Let me see.",
        f"[TOOL_CALLS][{CALL}]",
        f"Action:\n```json\n{CALL}\n```",
        f'{{"tool_calls": [{{"type": "function", "function": {CALL}}}]}}',
        '{"arguments": "{\\"A\\": 1}", "name": "functions.set"}',
        "{'name': 'set', 'parameters': {'A': 1}}",
        '{"action": "set", "action_input": "A=1"}',
        '{"action": "set", "A": 1}',
        '{"action": {"set": {"A": 1}}}',
        '{\n  "Action": "set(A=1)"\n}',
        "<|tool_call_start|>[set(A=1)]<|tool_call_end|>",
        "**Action:** set\n**Action Input:** A=1\nThat will do.",
        'Action: set\nAction Input:\n```json\n{"A": 1}\n```',
        "<action>set(A=1)</action>",
        "Action:\n```python\nset(A=1)\n```",
    ],
)
def test_forms_of_a_call(reply):
    assert steps(reply) == [Set({"A": 1})]


def test_several_steps_keep_their_order():
    expected = [Thought("Action: finish(D = B)"), Hypothesis("D = A"), Set({"A": 1})]
    as_json = '{"thought": "Action: finish(D = B)", "hypothesis": "D = A", "action": "set(A=1)"}'
    as_list = '[think(thought="Action: finish(D = B)"), hypothesis(equation="D = A"), set(A=1)]'
    one_by_one = '<tool_call>think(thought="Action: finish(D = B)")</tool_call>\nhypothesis(equation="D = A")'
    assert steps(as_json) == steps(as_list) == steps(f"{one_by_one}\nset(A=1)") == expected
    assert steps(f"A first try.<tool_call>\n{CALL}\n</tool_call>") == [Thought("A first try."), Set({"A": 1})]


@pytest.mark.parametrize(
    "thought", [f"I could send {CALL} later.", f"The form is\n{CALL} and so on.", 'Rows:\n{"A": 1, "D": 2}']
)
def test_json_in_a_thought_is_no_step(thought):
    assert steps(f"Thought: {thought}") == [Thought(thought)]


def test_a_draft_gives_way_to_the_labelled_action():
    assert steps(f"Thought: first\n{CALL}\nAction: set(A=2)")[1:] == [Set({"A": 2})]


@pytest.mark.parametrize(
    "reply", [CALL[:-1], "Action: finish\nAction Input: D = A + B", '{"action": "finish(D = A', "[set(A=1"]
)
def test_a_cut_off_call_is_not_trusted(reply):
    assert [type(step) for step in steps(reply, cut_off=True)] == [Malformed]


@pytest.mark.parametrize(
    "form",
    [
        "Action: python(@)",
        "**Action:** `python(@)`",
        "Action: python(code='''@''')",
        "Action: python\n```python\n@\n```",
        "Action: python\r\nAction Input:\r\n```\r\n@\r\n```",
        "Action: python(```py\n@\n```)",
    ],
)
def test_code_is_kept_exactly(form):
    reply = "Thought: fit it\n" + form.replace("@", CODE)
    assert steps(reply) == [Thought("fit it"), ToolUse("python", {"code": CODE})]
    assert up_to_first_action(reply + "\nObservation: 3") == reply
    *_, last = steps(reply[: reply.index("Observation")], cut_off=True)
    assert last.kind is ToolUse and last.problem.endswith("is never closed")


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ('Action: python("a = 1\\nprint(a)")', "a = 1\nprint(a)"),
        ('Action: python("a" + "b")', '"a" + "b"'),
        ("Action: python(print(1)  # one)", "print(1)  # one"),
        ("Action: python\nAction Input: print(1)\nObservation: 1", "print(1)"),
        ('<tool_call>{"name": "python", "arguments": {"code": "1\\n2"}}</tool_call>', "1\n2"),
    ],
)
def test_short_code(reply, code):
    assert steps(reply) == [ToolUse("python", {"code": code})]


@pytest.mark.parametrize("thought", ["so\n```python\nprint(1)\n```", 'I may write "Action: python(1)".'])
def test_code_with_no_action_is_no_call(thought):
    assert [type(step) for step in steps(f"Thought: {thought}")] == [Thought]


@pytest.mark.parametrize(
    "form",
    [
        "Thought: ...",
        "`Hypothesis: D = …`",
        "Action: finish(D = ...)",
        "Action: finish(<output> = <formula>)",
        "Action: set(A=..., B=...)",
        "Action: set(<input>=<number>, ...)",
        "Action: calculate(<expression>)",
        "Action: python(...)",
        "`Thought: ...` or `Hypothesis: D = ...` or `Action: finish(D = ...)`",
    ],
)
def test_a_blank_form_is_no_step(form):
    assert steps(form) == []
    assert steps(f"{form}\nAction: set(A=1)") == [Set({"A": 1})]


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        ("Thought: a\r\nAction: set(A=1)", " and then\r\nAction: set(A=2)"),
        ("<think>Action: set(A=9)\nObservation: 2</think>\n**Action: set(A=1)**", "\nObservation: D = 1"),
        ("Hypothesis: D = A", "\n\nVerdict: right\nAction: finish(D = A)"),
        (f"<tool_call>\n{CALL}\n</tool_call>", f"\n<tool_call>{CALL}</tool_call>"),
        ("<|begin_of_box|>set(A=1)<|end_of_box|>", " "),
        ("Action:\n```\nset(A=1)\n```", "\nDone."),
        ("Action: finish(D = A) + B", "\nObservation: right"),
        ("Action: choose\nAction: set(A=x)", "\nAction: set(A=1)"),
        ("Thought: So far\n- Observation 1: D = 2\nand no more.\n", ""),
        ("<think>Action: set(A=1) or", ""),
        ("", "Observation: D = 1"),
    ],
)
def test_up_to_first_action(kept, dropped):
    assert up_to_first_action(kept + dropped) == kept


PIECES = [
    *"\n {}[]()\"'\\#,:`\ud800",
    *("Action: ", "python", "set(A=1)", "finish(D = A)", "Thought: a", "Observation: 1", "Action Input: "),
    *("<think>", "</think>", "<|end|>", "<tool_call>", "```", "\r\n", CALL, '{"action": ', '"\\ud800"'),
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.booleans())
def test_any_reply_can_be_read_and_cut(reply, cut_off):
    assert "\\ud800" not in repr(steps(reply, cut_off)).replace("\\\\", "")
    assert reply.startswith(up_to_first_action(reply))
