"""Replies in which words or marks surround the equation. The truth is D = -A*B - C."""

import pytest
from playing import chat_for

from inquiry_eval import Observation, Set, Thought
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.steps import Note


def verdict_on(reply):
    chat = chat_for("il_ver")
    chat.reply(reply)
    (verdict,) = chat.episode.notebook.verdicts
    return "unreadable" if verdict.unreadable else verdict.correct


def outcome_of(reply):
    chat = chat_for("il")
    while chat.request():
        chat.reply(reply)
    return chat.episode.record.outcome


@pytest.mark.parametrize(
    "reply",
    [
        "`Hypothesis: D = -A*B - C`",
        "`Hypothesis: D = -A*B - C`.",
        "*Hypothesis: D = -A*B - C*",
        "**Hypothesis: D = -A*B - C**",
        "- `Hypothesis: D = -A*B - C`\nLet me test it.",
        "Hypothesis: Based on the observations, D = -A*B - C",
        "Hypothesis: The output D is given by D = -A*B - C",
        "Hypothesis: D = -A*B - C, since -2*3 - 4 = -10.",
        "Hypothesis: D = -A*B - C. This is because D decreased when A increased.",
        "Hypothesis: D = -A*B - C for all observations",
        "Hypothesis: D = -A*B - C (tentative)",
        r"\textbf{Hypothesis:} $D = -AB - C$",
        "Hypothesis: D = -A*B\n - C\nCheck: -2*3 - 4 = -10",
        "Hypothesis: D = -A*B - C\n- A and B multiply\nCheck: D = -A*B - C = -10, as seen",
    ],
)
def test_a_right_hypothesis_is_verified(reply):
    assert verdict_on(reply) is True


@pytest.mark.parametrize(
    "hypothesis",
    [
        "D = -A*B - C\nWait, that is wrong. It should be D = -A*B + C.",
        "D = -A*B - C, because D = -A*B + C failed. Or maybe D = A",
        "D = -A*B - C since it fits, but only for positive A",
        "I ruled out this equation: D = -A*B - C",
        "The equation cannot be D = -A*B - C",
        "For positive A, D = -A*B - C",
        "D = -A*B - C\notherwise A + B",
    ],
)
def test_one_that_is_taken_back_is_not(hypothesis):
    assert verdict_on(f"Hypothesis: {hypothesis}") == "unreadable"


@pytest.mark.parametrize(
    "rest",
    [
        *(f") {more}" for more in ("- 11", "* 10", "- AB", "− C", "· C", r"\cdot 2", "- rho")),
        *(f", {words})" for words in ("reduced by C", "increased by 2", "where C is inverted")),
    ],
)
def test_more_formula_after_the_answer(rest):
    assert outcome_of(f"Action: finish(D = -A*B - C{rest}") == "unreadable"


@pytest.mark.parametrize(
    "reply", ["**Action: finish(D = -A*B - C)** I am confident.", "Action: finish(D = -A*B - C) - I am sure."]
)
def test_a_remark_after_the_answer(reply):
    assert outcome_of(reply) == "correct"


def test_a_thought_may_list_past_observations():
    chat = chat_for("gil")
    chat.reply("set(A=1)")
    thought = "Two runs:\n- Observation 1: A=1 gives D=2\n- Observation 2: A=2 gives D=3\nSo D rose by 1."
    chat.reply(f"Thought: {thought}\nAction: set(A=3)\nObservation 3: D = 4")
    assert Thought(thought) in chat.episode.notebook.steps


def test_a_recap_of_an_action_is_not_run():
    chat = chat_for("il")
    chat.reply("Thought: So far:\n1. Action: set(A=1, B=1) gave D=-1\nNow vary B.\nAction: set(B=2)")
    assert [step for step in chat.episode.notebook.steps if isinstance(step, Set)] == [Set({"B": 2})]


def test_a_written_hypothesis_beside_a_tool_call_gets_its_verdict():
    chat = chat_for("il_ver", protocol="tools")
    chat.reply("Thought: hm.\nHypothesis: D = A", [ToolCall("set", {"A": 2})])
    notebook = chat.episode.notebook
    assert [verdict.correct for verdict in notebook.verdicts] == [False]
    assert isinstance(notebook.steps[-1], Observation)


def test_the_calculator_may_be_called_when_a_thought_is_due():
    chat = chat_for("gil", calculator=True)
    chat.reply("set(A=1)")
    chat.reply("Let me check.\nAction: calculate(2*3+4)")
    note = chat.episode.notebook.steps[-1]
    assert isinstance(note, Note) and "10" in note.text
    assert chat.episode.ask().kinds == {Thought}


def test_the_data_verifier_treats_the_truth_like_any_claim_that_fits():
    chat = chat_for("il_ver", verifier="data")
    chat.reply("set(A=2, B=2, C=1)")
    for claim in ("-A - B - C", "-A*B - C"):
        chat.reply(f"Hypothesis: D = {claim} + 0*sin(A)**13")
    first, second = chat.episode.notebook.verdicts
    assert first == second and first.correct


@pytest.mark.parametrize(
    "invented",
    [
        "\n\nNow make another educated guess about how A, B relate to C.\nReply with exactly one step:",
        "\n\nNow it's your turn. Give me your hypothesis.\nReply with exactly one step:\n"
        "`Hypothesis:` followed by your current guess for the equation",
        "\n\nReply with exactly one step:\n`Hypothesis: D =` followed by your formula",
    ],
)
def test_a_request_that_the_model_writes_to_itself_is_no_part_of_its_thought(invented):
    """SmolLM3 wrote the first two, and went on doing so once one stood in its history."""
    chat = chat_for("il_ver")
    chat.reply(f"Thought: D fell by 1.\n\nSo A is subtracted.{invented}")
    assert chat.episode.record.steps == (Thought("D fell by 1.\n\nSo A is subtracted."),)


def test_a_step_after_an_echo_of_the_request_is_taken():
    chat = chat_for("gil")
    chat.reply("Reply with exactly one step:\nAction: set(A=1)")
    assert chat.episode.record.steps[0] == Set({"A": 1})
