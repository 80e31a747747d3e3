import anyio
import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import SolverSpec
from playing import DATA, PROTOCOLS, ROOT, answering, evaluate, metrics, saying

from inquiry_eval import Finish, Lab, Polled, Thought, episode_record, tasks

PLUGIN = str(DATA / "tutored.py")
SOCRATIC = {"guide": "socratic", "plugin": PLUGIN, "schedule": "2-1"}


def calls_in(log):
    (sample,) = read_eval_log(log.location, resolve_attachments=True).samples
    return [event for event in sample.events if event.event == "model"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_tutor_sees_only_what_the_guide_sends_and_its_calls_are_logged(tmp_path, protocol):
    roles = {"tutor": saying("<think>Say little.</think>Look at B.")}
    arguments = SOCRATIC | {"protocol": protocol}
    log = evaluate(tmp_path, "inquiry", "inquiry/novice", arguments, limit=1, model_roles=roles)
    consulted = [call for call in calls_in(log) if call.role == "tutor"]
    assert [len(call.input) for call in consulted] == [1, 1] and log.stats.role_usage[
        "tutor"
    ].total_tokens == 4
    assert all(call.input[0].text.startswith("Ask one question") for call in consulted)
    assert not any(log.samples[0].target in call.input[0].text for call in consulted)
    told = [call.input[-1].text for call in calls_in(log) if call.role is None]
    assert sum("Look at B." in text for text in told) == 2 and not any("Say little" in text for text in told)


def test_a_missing_role_is_an_error_before_the_first_call(tmp_path):
    log = evaluate(tmp_path, "inquiry", args=SOCRATIC)
    assert log.status == "error" and "--model-role tutor=MODEL" in log.error.message
    assert not log.stats.model_usage


def test_loading_the_task_calls_no_model(monkeypatch):
    monkeypatch.setattr("inspect_ai.model.Model.generate", lambda *_, **__: pytest.fail("a model was called"))
    assert tasks.inquiry(**SOCRATIC).metadata["inquiry"]["roles"] == ["tutor"]


def test_a_waiting_tutor_blocks_no_other_episode(tmp_path):
    arrived = []

    async def once_both_have_asked(input, tools, tool_choice, config):
        arrived.append(input)
        with anyio.fail_after(60):
            while len(arrived) < 2:
                await anyio.sleep(0.01)
        return ModelOutput.from_content("mock", "Go on.").model_copy(update={"usage": ModelUsage()})

    roles = {"tutor": get_model("mockllm/tutor", custom_outputs=once_both_have_asked, memoize=False)}
    log = evaluate(tmp_path, "inquiry", args=SOCRATIC, model_roles=roles)
    assert (log.status, metrics(log)["accuracy"]) == ("success", 1)


def test_polled_answers_are_independent_and_the_guides_choice_is_recorded(tmp_path):
    truth = Lab().problems[0].equation.text
    guesses = iter(["Hypothesis: D = A", "Hypothesis: D = B", f"Hypothesis: {truth}"])
    arguments = {"guide": "last_of_three", "plugin": PLUGIN}
    log = evaluate(tmp_path, "inquiry", answering(lambda *request: next(guesses)), arguments, limit=1)
    calls, (sample,) = calls_in(log), log.samples
    assert len({call.input[0].text for call in calls}) == 1 and [len(call.input) for call in calls] == [1] * 3
    assert {call.config.temperature for call in calls} == {1}
    assert episode_record(sample).steps[-2:] == (Polled(("D = A", "D = B", truth)), Finish(truth, "guide"))
    score = sample.scores["exact_match"]
    assert (score.value, score.metadata["answered_by"]) == ("C", "guide")


DEBRIEFING = """
from inquiry_eval import Ask, Consult, Thought, ao, hookimpl

def debriefing(notebook):
    yield from ao(notebook)
    yield Ask({Thought}, "Why?")
    yield Consult("Was that wise?")

@hookimpl
def inquiry_guides():
    return {"debriefing": debriefing}
"""


@pytest.mark.parametrize("solver", [None, str(ROOT / "solvers" / "react.py")], ids=["ours", "react"])
def test_a_tutor_that_fails_in_the_debrief_costs_the_learner_nothing(tmp_path, solver):
    def fails(*request):
        raise RuntimeError("The tutor is gone.")

    (tmp_path / "mine.py").write_text(DEBRIEFING)
    arguments = {"guide": "debriefing", "plugin": str(tmp_path / "mine.py"), "protocol": "tools"}
    options = {"model_roles": {"tutor": answering(fails)}, "solver": solver and SolverSpec(solver)}
    log = evaluate(tmp_path, "inquiry", args=arguments, limit=1, **options)
    record = episode_record(log.samples[0])
    assert (log.status, metrics(log)["accuracy"]) == ("success", 1)
    assert [type(step) for step in record.debrief] == [Thought] and "gone" in record.debrief_problem
