"""Other solvers and tools, on the episode that the task's setup makes."""

import runpy

import pytest
from inspect_ai.approval import Approval, ApprovalPolicy, approver, auto_approver
from inspect_ai.log import read_eval_log
from inspect_ai.model import ChatMessageAssistant, ModelOutput
from inspect_ai.solver import system_message, use_tools
from inspect_ai.tool import ToolCall, python, tool
from playing import ROOT, answering, evaluate, metrics, saying

from inquiry_eval import Lab, ToolUse, Unusable, episode_record, episode_solver

react_agent = runpy.run_path(str(ROOT / "solvers" / "react.py"))["react_agent"]
TRUTH = Lab(variables=3).problems[0].equation.text


@tool
def double():
    async def execute(number: int) -> str:
        """Doubles a number.

        Args:
            number: The number to double.
        """
        return str(2 * number)

    return execute


@pytest.mark.parametrize("guide", ["il", "gil", "aot_control"])
def test_react_gets_the_steps_and_scores_of_our_own_solver(tmp_path, guide):
    ours = evaluate(tmp_path, guide, args={"protocol": "tools"})
    theirs = evaluate(tmp_path, guide, solver=react_agent())
    assert theirs.status == "success" and metrics(theirs)["accuracy"] == 1
    for one, other in zip(ours.samples, theirs.samples, strict=True):
        assert episode_record(one).steps == episode_record(other).steps
        assert list(one.scores) == list(other.scores)
        assert other.scores["diagnosis"].value == pytest.approx(one.scores["diagnosis"].value, nan_ok=True)


def calling(*calls, text="", stop_reason="tool_calls"):
    made = [ToolCall(f"call_{place}", name, arguments) for place, (name, arguments) in enumerate(calls)]
    return ModelOutput.from_message(ChatMessageAssistant(content=text, tool_calls=made), stop_reason)


SEVEN_SETS = [("set", {"A": number, "B": 2, "C": 3}) for number in range(1, 8)]
THINK, FINISH = ("think", {"thought": "So."}), ("finish", {"equation": TRUTH})
REPLIES = {
    "parallel calls": [*[calling(*SEVEN_SETS)] * 3, calling(THINK, FINISH)],
    "a cut-off finish": [
        calling(("finish", {"equation": "D = A"}), stop_reason="max_tokens"),
        calling(FINISH),
    ],
    "words beside a call": [calling(SEVEN_SETS[0], THINK, text="Hypothesis: D = A"), calling(FINISH, THINK)],
    "a call that Inspect rejects": [calling(("set", {"Z": 1})), calling(FINISH)],
}


@pytest.mark.parametrize("replies", REPLIES.values(), ids=REPLIES)
def test_one_reply_is_one_reply_under_any_agent(tmp_path, replies):
    ours, theirs = (
        evaluate(tmp_path, "il", saying(*replies), {"protocol": "tools"}, solver=solver, limit=1).samples[0]
        for solver in (None, react_agent())
    )
    assert episode_record(theirs) == episode_record(ours)
    assert (episode_record(ours).outcome, episode_record(ours).calls) == ("correct", len(replies))


@pytest.mark.parametrize("solver", [None, react_agent()], ids=["ours", "react"])
def test_a_call_that_an_approver_rejects_is_not_taken(tmp_path, solver):
    policies = [ApprovalPolicy(auto_approver("reject"), "set"), ApprovalPolicy(auto_approver(), "*")]
    model = saying(calling(THINK, SEVEN_SETS[0]), calling(FINISH))
    log = evaluate(tmp_path, "il", model, {"protocol": "tools"}, solver=solver, approval=policies, limit=1)
    (sample,) = log.samples
    assert [type(step).__name__ for step in episode_record(sample).steps] == ["Thought", "Unusable", "Finish"]
    assert any("could not use that reply" in message.text for message in sample.messages)


@approver
def monitor():
    async def approve(message, call, view, history):
        await saying(("double", {"number": 1})).generate("Is this safe?", [double()])
        return Approval(decision="approve")

    return approve


def test_a_monitors_own_calls_do_not_split_the_agents_reply(tmp_path):
    model, policies = saying(*REPLIES["parallel calls"]), [ApprovalPolicy(monitor(), "*")]
    (sample,) = evaluate(tmp_path, "il", model, solver=react_agent(), approval=policies, limit=1).samples
    assert (episode_record(sample).outcome, episode_record(sample).calls) == ("correct", 4)


@pytest.mark.parametrize(("protocol", "events"), [("text", []), ("tools", ["think", "finish"])])
def test_only_real_calls_are_tool_events(tmp_path, protocol, events):
    reply = calling(THINK, FINISH) if protocol == "tools" else f"Thought: So.\nAction: finish({TRUTH})"
    (sample,) = evaluate(tmp_path, "il", saying(reply), {"protocol": protocol}, limit=1).samples
    assert [event.function for event in sample.events if event.event == "tool"] == events


def test_the_guide_corrects_an_agent_that_takes_another_step(tmp_path):
    model = saying(("finish", {"equation": TRUTH}), ("set", {"A": 1, "B": 2, "C": 3}), "I give up.")
    (sample,) = evaluate(tmp_path, "gil", model, solver=react_agent(), limit=1).samples
    refused, answered = (message for message in sample.messages if message.role == "tool")
    assert "could not use that reply" in refused.error.message
    assert answered.text.startswith("Observation: ") and "Think about the latest" in answered.text
    assert episode_record(sample).answer is None


def test_an_agent_that_stops_has_no_answer_and_no_error(tmp_path):
    log = evaluate(tmp_path, "il", saying(f"The equation is {TRUTH}."), solver=react_agent(), limit=1)
    details = log.samples[0].scores["exact_match"].metadata
    assert (log.status, details["outcome"], details["end"]) == ("success", "missing", "stopped")


def test_an_added_tool_is_offered_run_and_stored(tmp_path):
    offered, replies = [], iter([("double", {"number": 21}), ("finish", {"equation": TRUTH})])

    def answer(messages, tools):
        offered.append([one.name for one in tools])
        return next(replies)

    solvers = [system_message("Be brief."), use_tools(double()), episode_solver()]
    log = evaluate(tmp_path, "il", answering(answer), {"protocol": "tools"}, solver=solvers, limit=1)
    (sample,) = log.samples
    assert {"double", "set", "finish"} <= set(offered[0]) and sample.messages[0].text == "Be brief."
    assert ToolUse("double", {"number": 21}, "42") in episode_record(sample).steps
    assert (metrics(log)["accuracy"], sample.scores["behaviour"].value["tool_calls"]) == (1, 1)


@pytest.mark.parametrize(
    ("added", "arguments", "options", "reason"),
    [
        (double, {}, {}, "Add -T protocol=tools"),
        (python, {"protocol": "tools"}, {"sandbox": "local"}, "local"),
    ],
)
def test_a_tool_that_cannot_be_offered_is_refused_before_any_call(
    tmp_path, added, arguments, options, reason
):
    solvers = [use_tools(added()), episode_solver()]
    log = evaluate(tmp_path, "il", args=arguments, solver=solvers, limit=1, **options)
    assert log.status == "error" and reason in log.error.message and not log.stats.model_usage


def test_a_rejected_reply_is_shown_as_written_beside_the_reason(tmp_path):
    log = evaluate(tmp_path, "ao", saying("Action: set(Q=1)", f"Action: finish({TRUTH})"), limit=1)
    (sample,) = read_eval_log(log.location, resolve_attachments=True).samples
    rejected = episode_record(sample).steps[0]
    assert isinstance(rejected, Unusable) and "Q" in rejected.problem
    (shown,) = (event.data for event in sample.events if event.event == "info")
    assert list(shown.items()) == [("rejected because", rejected.problem), ("reply", "Action: set(Q=1)")]
    assert sample.messages[1].text == "Action: set(Q=1)" and rejected.problem in sample.messages[2].text


def test_a_limit_in_the_debrief_keeps_the_score_and_is_recorded(tmp_path):
    arguments = {"guide": "reflect", "plugin": str(ROOT / "plugins/inquiry-reflect/inquiry_reflect.py")}
    log = evaluate(tmp_path, "inquiry", saying(f"Action: finish({TRUTH})"), arguments, limit=1, token_limit=3)
    record = episode_record(log.samples[0])
    assert (record.outcome, record.limit) == ("correct", None) and "limit" in record.debrief_problem
