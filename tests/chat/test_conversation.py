import re
from itertools import pairwise

import pytest
from playing import PAPER_GUIDES, PROTOCOLS, chat_for, play_out

from inquiry_eval import Equation, InquiryError, Lab, Set, Thought, Unusable
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.datasets.problems import Problem


@pytest.mark.parametrize("name", ["ideal", "systematic", "novice"])
@pytest.mark.parametrize("guide", PAPER_GUIDES)
def test_one_learner_gives_the_same_steps_under_every_protocol(guide, name):
    chats = [chat_for(guide, protocol=protocol, shots=3) for protocol in PROTOCOLS]
    for chat in chats:
        play_out(chat, name)
    assert chats[0].episode.record == chats[1].episode.record == chats[2].episode.record
    assert not any(isinstance(step, Unusable) for step in chats[0].episode.record.steps)


@pytest.mark.parametrize("protocol", ["text", "tools"])
@pytest.mark.parametrize("guide", PAPER_GUIDES)
def test_each_request_extends_the_last_and_roles_alternate(guide, protocol):
    chat = chat_for(guide, protocol=protocol)
    first = chat.request()
    chat.reply("")
    requests = [first, *play_out(chat, "novice")]
    assert all(
        later[: len(earlier)] == earlier and len(later) > len(earlier)
        for earlier, later in pairwise(requests)
    )
    assert re.fullmatch("u(a(u|t+))+", "".join(message.role[0] for message in requests[-1]))
    assert all(message.content or message.calls for message in requests[-1])


def test_single_prompt_is_one_message_that_ends_with_the_current_request_alone():
    requests = play_out(chat_for("gil", protocol="single_prompt", shots=1), "novice")
    assert {len(request) for request in requests} == {1}
    last = requests[-1][0].content
    order = [
        last.index(part)
        for part in ("A hidden equation", "worked example", "Inputs: A, B, C", "so far", "final equation now")
    ]
    assert order == sorted(order) and "Choose the" not in last


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("guide", PAPER_GUIDES)
def test_prompts_depend_on_the_equation_only_through_observations(guide, protocol):
    lab = Lab(guide, protocol=protocol, variables=3, shots=3)
    texts = {re.sub(r"D: \S+\}", "", str(lab.conversation(problem).request())) for problem in lab.problems}
    assert len(texts) == 1


def test_only_what_was_taken_stays_in_the_conversation():
    chat = chat_for("il_ver")
    chat.reply(
        "Hypothesis: D = A\nVerdict: that is the hidden equation.\nAction: set(A=2, B=3)\nObservation: D = 77"
    )
    _, said, answer = chat.request()
    assert said.content == "Hypothesis: D = A\nAction: set(A=2, B=3)"
    assert answer.content.startswith(
        "Verdict: no, that is not the hidden equation.\nObservation: {A: 2, B: 3, C: 0, D: -6}\n"
    )


@pytest.mark.parametrize(
    ("guide", "labels"),
    [
        ("ao", {"Action"}),
        ("aot", {"Action", "Thought"}),
        ("aot_control", {"Experiment", "Action", "Thought"}),
        ("il", {"Action", "Thought", "Hypothesis"}),
        ("il_ver", {"Action", "Thought", "Hypothesis", "Verdict"}),
        ("gil", {"Action", "Thought", "Hypothesis", "Verdict"}),
    ],
)
@pytest.mark.parametrize("shots", [0, 1, 3])
def test_rules_and_examples_show_only_the_guides_steps(guide, labels, shots):
    prompt = chat_for(guide, shots=shots).request()[0].content
    assert set(re.findall("Action|Thought|Hypothesis|Verdict|Experiment", prompt)) == labels
    assert prompt.count("Inputs: X, Y\nOutput: Z") == prompt.count("finish(Z = ") == shots


@pytest.mark.parametrize(
    ("truth", "hidden"), [("F = m*a", "Z = X*Y"), ("y = a - b", "Z = Y - X"), ("y = b/a", "Z = X/Y")]
)
def test_an_example_is_never_the_equation_asked(truth, hidden):
    prompt = Lab("il", shots=3).conversation(Problem(Equation.parse(truth), truth)).request()[0].content
    assert hidden not in prompt and prompt.count("finish(Z = ") == 3


@pytest.mark.parametrize(
    ("equations", "words"),
    [
        ("core", "no numbers"),
        ("nested", "brackets"),
        ("intercept", "whole numbers"),
        ("science", "numbers, powers"),
    ],
)
def test_what_is_said_of_operators_is_true_of_the_set(equations, words):
    lab = Lab("gil", equations=equations, schedule=1)
    requests = play_out(lab.conversation(lab.problems[0]), "novice")
    assert words in requests[-1][-1].content and words in requests[-2][-1].content


@pytest.mark.parametrize(
    ("calls", "problem"),
    [
        ([ToolCall("set", {}, error="bad JSON")], "not valid JSON"),
        ([ToolCall("set", {"A": [1]})], "needs a number"),
        ([ToolCall("set", {"A": True})], "needs a number"),
        ([ToolCall("set", {"A": float("inf")})], "needs a number"),
        ([ToolCall("set", {"D": 1})], "not an input"),
        ([ToolCall("finish", {"answer": 1})], "one text argument"),
        ([ToolCall("launch", {})], "no tool called 'launch'"),
        ([], "no Thought or Hypothesis or set action"),
    ],
)
def test_a_bad_tool_call_gets_a_correction(calls, problem):
    chat = chat_for(protocol="tools")
    chat.reply("Here goes.", calls) if not calls else chat.reply("", calls)
    assert problem in chat.request()[-1].content and not chat.episode.notebook.observations


def test_several_calls_at_once_and_text_in_place_of_a_call():
    chat = chat_for(protocol="tools")
    chat.reply("Two at once.", [ToolCall("set", {"A": "1/3", "B": None}), ToolCall("set", {"A": 2})])
    chat.reply("Action: set(B=3)")
    steps = chat.episode.notebook.steps
    assert [step for step in steps if isinstance(step, Thought)] == [Thought("Two at once.")]
    assert [str(seen.result) for seen in chat.episode.notebook.observations] == ["0", "-1"]
    assert [[call.arguments for call in m.calls] for m in chat.request() if m.calls] == [
        [{"A": "1/3", "B": None}, {"A": 2}]
    ]
    first, second = (message.content for message in chat.request() if message.role == "tool")
    assert first.startswith("Observation:") and second.startswith("This call was not carried out.")
    assert steps[-2] == Set({"B": 3})


def test_a_file_replaces_prompts_and_examples(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(
        "rules: Trouve {output} {output.__class__}.\nexploration_hint: Un seul !\n"
        "examples:\n- equation: w = u*v*v\n  steps:\n  - set: {u: 2, v: 3}\n  - thought: Dix-huit.\n"
    )
    chat = chat_for("gil", prompts=str(file), shots=1)
    requests = play_out(chat)
    assert requests[0][0].content.startswith("Trouve D {output.__class__}.")
    assert "Observation: {u: 2, v: 3, w: 18}\nThought: Dix-huit." in requests[0][0].content
    assert "Un seul !" in requests[2][-1].content and chat.episode.record.outcome == "correct"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules: a\nhypotesis: b", "line 2.*Did you mean 'hypothesis'"),
        ("free: '{lfet}'", "line 1.*Did you mean 'left'"),
        ("free: [a]", "must be text"),
        ("examples:\n- equation: Z = X\n  steps: [set: {Q: 1}]", "line 2.*Q is not an input"),
        ("examples:\n- equation: Z = -X*Y - W\n  steps: []", "only 0 examples differ"),
        ("", "expected prompt names"),
    ],
)
def test_a_bad_prompt_file_names_its_cause(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InquiryError, match=message):
        chat_for(prompts=str(tmp_path / "bad.yaml"), shots=1)


@pytest.mark.parametrize(
    ("first", "result", "run"),
    [
        ("Initial Action: set(A=2, B=3, C=7)", -13, 5),
        ("Action: set(A=2)", -13, 5),
        ("Action: set(A=2)", 99, 2),
        ("Action: set(A=4)", -13, 4),
    ],
    ids=["a recap", "a recap with a plain label", "an invented result", "a copied result"],
)
def test_an_action_quoted_with_its_real_observation_is_not_run_again(first, result, run):
    chat = chat_for("il", history="verbatim")
    chat.reply("Action: set(A=2, B=3, C=7)")
    chat.reply(f"{first}\nObservation: {{A: 2, B: 3, C: 7, D: {result}}}\nThought: So.\nAction: set(A=5)")
    assert chat.episode.notebook.observations[-1].values["A"] == run
    assert chat.messages[-2].content.endswith(f"set(A={run})")
