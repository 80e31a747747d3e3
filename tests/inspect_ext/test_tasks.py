import ast
import json
import math
from itertools import count
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log
from playing import answering, evaluate, metrics, saying

from inquiry_eval import InquiryError, Lab, episode_record, tasks
from inquiry_eval.guides.built_in import GUIDES


def test_every_built_in_guide_is_a_plain_function_under_a_literal_task_decorator():
    source = Path(tasks.__file__).read_text(encoding="utf-8")
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    found = {one.name for one in functions if "task" in map(ast.unparse, one.decorator_list)}
    assert found >= {"inquiry", "horizon", *GUIDES}
    assert [getattr(tasks, guide)(count=1).metadata["inquiry"]["guide"] for guide in GUIDES] == list(GUIDES)


def test_a_task_logs_what_made_it(tmp_path):
    log = evaluate(tmp_path, "il_matched", limit=1)
    assert (log.status, log.eval.task, log.eval.task_version) == ("success", "inquiry_eval/il_matched", 3)
    assert log.eval.task_args["equations"] == "core"
    assert log.eval.viewer.trust_content is False
    (sample,) = log.samples
    assert (sample.scores["exact_match"].value, sample.scores["exact_match"].answer) == ("C", sample.target)


def test_the_task_for_any_guide_is_named_after_it(tmp_path):
    spec = evaluate(tmp_path, "inquiry", args={"guide": "ao"}, limit=1).eval
    assert (spec.task, spec.task_registry_name) == ("inquiry_eval/inquiry_ao", "inquiry_eval/inquiry")


def test_the_log_reads_like_a_lab_notebook(tmp_path):
    args = {"guide": "gil", "protocol": "tools", "schedule": "2-1"}
    (sample,) = evaluate(tmp_path, "inquiry", "inquiry/novice", args, limit=1).samples
    calls = [event for event in sample.events if event.event == "tool" and event.function != "think"]
    assert [call.function for call in calls] == ["set", "set", "hypothesis", "set", "hypothesis", "finish"]
    first = calls[0]
    assert first.error is None and first.arguments == dict(episode_record(sample).observations[0].values)
    assert first.result.startswith("Observation: {A: ") and calls[2].result.startswith("Verdict: no")
    explanation = sample.scores["exact_match"].explanation
    assert (
        sample.target in explanation
        and sample.scores["exact_match"].answer in explanation
        and "\n    3  " in explanation
    )


def test_unreadable_and_missing_are_counted_over_every_epoch(tmp_path):
    truth = Lab().problems[0].equation.text
    replies = [f"Action: finish({truth})", *["Action: finish(D = A or B)"] * 3, "Action: finish(D = 1)", "?"]
    log = evaluate(tmp_path, "il", saying(*replies), limit=1, epochs=4, max_samples=1)
    assert metrics(log) == {
        "accuracy": 0.25,
        "stderr": 0,
        "accuracy_3_inputs": 0.25,
        "unreadable": 0.25,
        "missing": 0.25,
        "limited": 0,
    }


def test_means_leave_out_the_episodes_to_which_a_key_does_not_apply(tmp_path):
    replies = ["set(A=1)", "set(A=1)", "finish(1)"]  # only the first of four episodes experiments
    log = evaluate(tmp_path, "ao", saying(*replies), limit=2, epochs=2, max_samples=1)
    (means,) = (score.metrics for score in log.results.scores if score.name == "behaviour")
    assert means.keys() == log.samples[0].scores["behaviour"].value.keys()
    assert (means["experiments"].value, means["repeated_point"].value) == (0.5, 0.5)
    assert math.isnan(means["calculation"].value)


def test_accuracy_by_number_of_inputs(tmp_path):
    truth = Lab().problems[1].equation.text
    found = metrics(
        evaluate(tmp_path, "il", saying("finish(1)", f"finish({truth})", "finish(1)"), limit=3, max_samples=1)
    )
    assert [found[f"accuracy_{size}_inputs"] for size in (3, 4, 5)] == [0, 1, 0]
    assert (found["accuracy"], found["stderr"]) == pytest.approx((1 / 3, 1 / 3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"guide": "gil_stratgy"}, "Did you mean 'gil_strategy'"),
        ({"equations": "cor"}, "Did you mean 'core'"),
        ({"equations": "missing.csv"}, "no such file"),
        ({"equations": Path("x.csv")}, "as a str"),
        ({"protocol": "tool"}, "Did you mean 'tools'"),
        ({"verifier": False}, "Choose from: truth, data, none"),
        ({"naming": "symbol"}, "Did you mean 'symbols'"),
        ({"shot": 1}, "Did you mean 'shots'"),
        ({"shots": 2}, "0, 1 or 3"),
        ({"shots": True}, "valid integer"),
        ({"variables": ["3", "6"]}, "no equation with 6"),
        ({"variables": "three"}, "valid integer"),
        ({"seed": 1.5}, "valid integer"),
        ({"schedule": "7-x"}, "7-3-3"),
        ({"budget": 0}, "budget"),
        ({"noise": 5}, "relative error"),
        ({"noise": float("nan")}, "relative error"),
        ({"count": 0}, "count"),
        ({"calculator": "maybe"}, "valid boolean"),
        ({"context": True}, "descriptions"),
        ({"plugin": "nowhere.py"}, "no Python file"),
        ({"replay": "nowhere.eval"}, "cannot be read"),
    ],
    ids=str,
)
def test_a_bad_argument_fails_before_any_call(arguments, message):
    with pytest.raises(InquiryError, match=message):
        tasks.inquiry(**arguments)


def test_arguments_as_the_command_line_gives_them():
    task = tasks.gil(variables=["3", "4"], schedule=["2n+1", "n"], shots="1", noise="1e-2", calculator="no")
    settings = task.metadata["inquiry"]["settings"]
    assert (settings["variables"], settings["schedule"], settings["noise"]) == ([3, 4], "2n+1,n", 0.01)
    assert len(task.dataset) == 116 and task.metadata["inquiry"]["observations"] == {"3": 10, "4": 13}


def test_an_explicit_verifier_reaches_a_guide_that_has_none():
    assert [Lab("il", verifier=v).provenance["verifier"] for v in (None, "truth", "data")] == [
        "none",
        "truth",
        "data",
    ]
    assert [Lab(guide, verifier="none").provenance["verifier"] for guide in ("gil", "il_ver")] == [
        "none",
        "none",
    ]


def test_eval_set_does_not_return_the_results_of_an_edited_file(tmp_path):
    file = tmp_path / "mine.txt"
    targets = []
    for text in ("y = a*b", "y = a/b"):
        file.write_text(text)
        _, (log,) = inspect_ai.eval_set(
            tasks.ao(equations=str(file)),
            model="inquiry/ideal",
            log_dir=str(tmp_path / "logs"),
            log_dir_allow_dirty=True,
        )
        targets.append(read_eval_log(log.location).samples[0].target)
    assert targets == ["y = a*b", "y = a/b"]


@pytest.mark.parametrize(
    ("task", "arguments"), [("ao", {"count": 3}), ("horizon", {"guide": "ao", "batch": 3})]
)
def test_a_retry_after_an_edit_is_refused(tmp_path, task, arguments):
    prompts, calls = tmp_path / "prompts.yaml", count()

    def fails_at_the_second_call(*request):
        if next(calls):
            raise RuntimeError("The server is gone.")
        return "Action: finish(1)"

    prompts.write_text("task: First.")
    arguments = arguments | {"prompts": str(prompts)}
    log = evaluate(tmp_path, task, answering(fails_at_the_second_call), arguments, limit=None, max_samples=1)
    log.eval.model, log.eval.model_args = "inquiry/novice", {}
    prompts.write_text("task: Second.")
    (again,) = inspect_ai.eval_retry(log, log_dir=str(tmp_path / "again"))
    assert again.status == "error" and "would mix two different runs" in again.error.message


def test_a_file_name_may_hold_a_comma(tmp_path):
    for name in ("a, b", "c"):
        hook = f"@hookimpl\ndef inquiry_guides():\n    return {{'{name[0]}': il}}\n"
        (tmp_path / f"{name}.py").write_text(f"from inquiry_eval import hookimpl, il\n{hook}")
    files = [str(tmp_path / "a, b.py"), str(tmp_path / "c.py")]
    task = tasks.inquiry(guide="a", count=1, plugin=",".join(files).split(","))
    assert task.metadata["inquiry"]["settings"]["plugin"] == files


@pytest.mark.parametrize("guide", ["gil", "il", "aot_control"])
def test_replay_gives_a_model_the_experiments_of_another_run(tmp_path, guide):
    source = evaluate(tmp_path / "a", "il", "inquiry/novice")
    log = evaluate(tmp_path / "b", guide, args={"replay": str(tmp_path / "a")}, limit=None)
    assert metrics(log)["accuracy"] == 1 and len(log.samples) == 2
    for before, after in zip(source.samples, log.samples, strict=True):
        seen, again = (
            [(one.values, one.result) for one in episode_record(s).observations] for s in (before, after)
        )
        assert seen == again and {one.chosen_by for one in episode_record(after).observations} == {"replay"}
    with pytest.raises(InquiryError, match="another equation"):
        tasks.gil(replay=source.location, distractors=1)
    with pytest.raises(InquiryError, match="none of this run's"):
        tasks.gil(replay=source.location, equations="science")


def judged(tmp_path, *replies):
    judge = saying(*replies)
    log = evaluate(tmp_path, "gil", args={"schedule": 2}, limit=1, model_roles={"judge": judge})
    log = read_eval_log(log.location, resolve_attachments=True)
    calls = [event for event in log.samples[0].events if event.event == "model" and event.role == "judge"]
    return log.samples[0], calls


def test_a_judge_labels_an_episode_in_one_call(tmp_path):
    labels = [{"thought": n, "label": "qualitative", "verification": n == 1} for n in (1, 2)]
    sample, (call,) = judged(tmp_path, f"```json\n{json.dumps(labels)}\n```")
    values = sample.scores["behaviour"].value
    assert (values["qualitative"], values["verification"], values["calculation"]) == (1, 0.5, 0)
    assert (
        "qualitative, verification" in sample.scores["diagnosis"].explanation
        and "Thought 2:" in call.input[0].text
    )


@pytest.mark.parametrize(
    "reply", ["No.", '[{"thought": 1, "label": "other", "verification": false}]', "[1, 2]"]
)
def test_a_judges_failure_gives_missing_labels(tmp_path, reply):
    sample, _ = judged(tmp_path, reply)
    values = sample.scores["behaviour"].value
    assert str(values["statement"]) == str(values["verification"]) == "nan"
    assert (values["thoughts"], values["random"], sample.scores["exact_match"].value) == (2, 1, "C")


def test_with_no_judge_scoring_calls_no_model(tmp_path):
    (sample,) = evaluate(tmp_path, limit=1).samples
    assert sum(event.event == "model" for event in sample.events) == episode_record(sample).calls
