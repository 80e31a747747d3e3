import pytest
from playing import cases

from inquiry_eval import Finish, Hypothesis, Set, Thought, grade
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.reading.calls import holds_unread_call, read_call
from inquiry_eval.steps import Calculate, Malformed, ToolUse


def through_inspect(name, arguments):
    """The call as Inspect's providers hand it over. Its parser has no public name."""
    from inspect_ai.model._call_tools import parse_tool_call
    from inspect_ai.tool import ToolInfo, ToolParams

    offered = {"set": "ABC", "finish": ["equation"], "python": ["code"]}
    tools = [
        ToolInfo(name=tool, description=tool, parameters=ToolParams(properties={key: {} for key in keys}))
        for tool, keys in offered.items()
    ]
    call = parse_tool_call("id", name, arguments, tools)
    return read_call(ToolCall(call.function, call.arguments, call.id, call.parse_error or ""))


@pytest.mark.parametrize("case", cases("damaged_tool_calls.jsonl"), ids=lambda case: case["kind"])
def test_labelled_calls(case):
    found = through_inspect(**case["reply"]["tool_calls"][0]["function"])
    if "set" in case["action"]:
        assert found == Set(case["action"]["set"])
    else:
        assert grade(found.equation, case["action"]["finish"], "ABC", "D") == "correct"


@pytest.mark.parametrize(
    "arguments",
    [
        '```json\n{"A": 1, "B": 2}\n```',
        'json{"A":1,"B":2}',
        '{"A": 1, "B": 2}<|call|>',
        '{"A": 1, "B": 2}}',
        '{"A": 1, "B": 2,}',
        "{'A': 1, 'B': '2'}",
        '[{"A": 1, "B": 2}]',
        '{"inputs": {"A": 1, "B": 2}}',
        '{"name": "set", "arguments": "{\\"A\\": 1, \\"B\\": 2}"}',
        "A=1, B=2",
    ],
)
def test_damaged_arguments_are_mended(arguments):
    assert through_inspect("set", arguments) == Set({"A": 1, "B": 2})


@pytest.mark.parametrize("arguments", ['{"A": 1, "B": 2', '{"A": 1}{"A": 2}', '{"A": [1, 2]}', '{"A": true}'])
def test_arguments_that_are_in_doubt_are_refused(arguments):
    assert through_inspect("set", arguments).kind is Set


@pytest.mark.parametrize(
    "equation", [r"D = A \times B", r"D = \left(A\right) \cdot \sqrt{B}", r"D = \boxed{\frac{\nu}{\theta}}"]
)
def test_backslashes_survive_whether_or_not_they_were_escaped(equation):
    for written in (equation, equation.replace("\\", "\\\\")):
        assert through_inspect("finish", f'{{"equation": "{written}"}}') == Finish(equation)


@pytest.mark.parametrize(
    "name", ["SET", " set\n", "functions.set:0", "default_api.set", "<|call|>set", "set()"]
)
def test_damaged_names_are_mended(name):
    assert read_call(ToolCall(name, {"A": 1})) == Set({"A": 1})


def test_each_tool():
    assert read_call(ToolCall("think", {"thought": "a\tbc"})) == Thought("a\tbc")
    assert read_call(ToolCall("hypothesis", {"equation": " D = A"})) == Hypothesis("D = A")
    assert read_call(ToolCall("calculate", {"expression": "1+1"})) == Calculate("1+1")
    code = "if 1:\n\tprint({'a': 1})\n"
    assert read_call(ToolCall("python", {"code": code})) == ToolUse("python", {"code": code})
    assert read_call(ToolCall("Look", {"at": {"x": 1}}), ["Look"]) == ToolUse("Look", {"at": {"x": 1}})
    assert read_call(ToolCall("reset", {"A": 1})) == Malformed(Malformed, "there is no tool called 'reset'")
    assert read_call(ToolCall("finish", {"equation": "D = ..."})).kind is Finish


@pytest.mark.parametrize(
    "text",
    [
        "<tool_call>\n<function=set>\n<parameter=A>\n1\n</parameter>\n</function>\n</tool_call>",
        "<tool_call>set\n<arg_key>A</arg_key><arg_value>1</arg_value></tool_call>",
        '[TOOL_CALLS]set[ARGS]{"A": 1}',
        '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>set<｜tool▁sep｜>{"A": 1}<｜tool▁call▁end｜>',
        '<|tool_call_begin|>functions.set:0<|tool_call_argument_begin|>{"A": 1}<|tool_call_end|>',
        '<minimax:tool_call><invoke name="set"><parameter name="A">1</parameter></invoke>',
        "<|tool_call>call:set{A:1}<tool_call|>",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>commentary to=functions.set {}",
    ],
)
def test_a_call_in_another_format_is_noticed_outside_reasoning(text):
    assert holds_unread_call(text)
    assert not holds_unread_call(f"<think>{text}</think>Action: set(A=1)")


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "set", "arguments": {"A": 1}}</tool_call>',
        '<tool_call>{"name": "set", "argum',
        "<|python_tag|>set(A=1)",
        '<tool_call>hypothesis(equation="D = A")</tool_call>',
        "I must use <tool_call> tags here.",
        "<tool_call>",
    ],
)
def test_a_call_that_we_read_or_a_mention_is_not(text):
    assert not holds_unread_call(text)
