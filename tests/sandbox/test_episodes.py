"""A learner that computes, in a whole eval or a Lab, under the real bubblewrap."""

import shutil
import subprocess
import sys

import pytest
from inspect_ai.log import resolve_sample_attachments
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import SolverSpec
from installing import command
from playing import PROTOCOLS, ROOT, evaluate

from inquiry_eval import Lab
from inquiry_eval.environment.record import Record
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.steps import Observation, ToolUse, Unusable

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed"),
]

CODE = "product = data['A'] * data['B']\nprint('product', product)"
RESULT = "product [6.]"
SET = ("Action: set(A=2, B=3, C=4)", "set", {"A": 2, "B": 3, "C": 4})
COMPUTE = (f"Action: python\n```python\n{CODE}\n```", "python", {"code": CODE})
FINISH = ("Action: finish(D = A)", "finish", {"equation": "D = A"})
REACT = SolverSpec(f"{ROOT / 'solvers' / 'react.py'}@react_agent")


def scripted(steps, with_tools):
    """Takes these steps, and then tries to finish until it may."""

    def outputs():
        for text, name, arguments in [*steps, *[FINISH] * 200]:
            as_call = ModelOutput.for_tool_call("mock", name, arguments)
            output = as_call if with_tools else ModelOutput.from_content("mock", text)
            # Without usage, the mock model downloads a tokenizer to count it.
            yield output.model_copy(update={"usage": ModelUsage()})

    return get_model("mockllm/model", custom_outputs=outputs(), memoize=False)


def play(folder, guide, driver, steps, **arguments):
    """The log's one sample, and its stored steps."""
    arguments |= {"python": True, "variables": 3}
    options = {"solver": REACT} if driver == "react" else {}
    if driver != "react":
        arguments["protocol"] = driver
    model = scripted(steps, with_tools=driver in ("tools", "react"))
    log = evaluate(folder, guide, model, arguments, limit=1, **options)
    assert log.status == "success", log.error
    assert log.eval.sandbox.type == "bubblewrap"
    return log.samples[0], Record.from_json(log.samples[0].store[STORE_KEY]).steps


def sent_to_the_model(sample):
    return "\n".join(
        message.text for event in sample.events if event.event == "model" for message in event.input
    )


@pytest.mark.parametrize("driver", [*PROTOCOLS, "react"])
@pytest.mark.parametrize("guide", ["il", "gil"])
def test_the_learner_sees_what_its_code_makes_of_its_observations(tmp_path, guide, driver):
    sample, steps = play(tmp_path, guide, driver, [SET, COMPUTE])
    (use,) = (step for step in steps if isinstance(step, ToolUse))
    assert (use.name, use.arguments["code"], use.result) == ("python", CODE, RESULT)
    assert sum(isinstance(step, Observation) for step in steps) == 1
    assert sample.scores["behaviour"].value["tool_calls"] == 1

    sample = resolve_sample_attachments(sample, "full")
    assert RESULT in sent_to_the_model(sample)
    (event,) = (event for event in sample.events if event.event == "tool" and event.function == "python")
    assert event.arguments["code"] == CODE and RESULT in event.result


@pytest.mark.parametrize("driver", ["text", "react"])
def test_an_error_is_a_message_and_calls_past_the_cap_are_refused(tmp_path, driver):
    code = "bytearray(10**10)"
    too_large = (f"Action: python({code})", "python", {"code": code})
    sample, steps = play(tmp_path, "il", driver, [too_large, COMPUTE], python_calls=1)
    steps = [step for step in steps if isinstance(step, ToolUse | Unusable)]
    assert isinstance(steps[0], ToolUse) and "hit the memory limit" in steps[0].result
    assert isinstance(steps[1], Unusable) and "python" in steps[1].problem
    assert sample.scores["exact_match"].answer == "D = A"


def test_the_local_sandbox_is_refused_before_the_first_call(tmp_path):
    log = evaluate(tmp_path, "il", scripted([], False), {"python": True}, limit=1, sandbox="local")
    assert "`local` sandbox is refused" in log.samples[0].error.message
    assert not [event for event in log.samples[0].events if event.event == "model"]


@pytest.mark.parametrize("guide", ["il", "gil"])
def test_a_lab_runs_the_code(guide):
    lab = Lab(guide, variables=3, python=True)
    chat = lab.conversation(lab.problems[0])
    chat.reply(SET[0])
    chat.reply(COMPUTE[0])
    assert RESULT in chat.request()[-1].content


def test_any_task_can_name_the_provider(tmp_path):
    """In a process of its own, where only the entry point can have registered it."""
    (tmp_path / "other.py").write_text(
        "from inspect_ai import Task, eval\n"
        "from inspect_ai.dataset import Sample\n"
        "task = Task([Sample('go')], solver=[])\n"
        "(log,) = eval(task, model=None, sandbox='bubblewrap', display='none')\n"
        "assert log.status == 'success', log.error\n"
    )
    subprocess.run([sys.executable, "other.py"], cwd=tmp_path, check=True)


def test_the_study_file_has_each_guide_with_and_without_the_tool(tmp_path):
    result = command("inquiry", "study", "plan", str(ROOT / "tasks" / "python.yaml"), cwd=tmp_path)
    assert result.returncode == 0 and "18 cells" in result.stdout, result
    assert result.stdout.count("python=true") == 9
