import re
from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log, write_eval_log
from playing import DATA

from inquiry_eval import episode_record, episodes_frame, steps_frame
from inquiry_eval.environment.record import Record
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.steps import ToolUse

RELEASED = "model guide shots setup log sample_id epoch status correct"
RELEASED_FOR_EPISODES = """model_id fingerprint equation equation_key structure variables answer outcome end
diagnosis reason error labelled_by calls input_tokens output_tokens candidates"""
RELEASED_FOR_STEPS = "position kind text label tag chosen_by observations candidates went_wrong"


def test_an_episodes_row_has_the_logs_scores(real_log):
    log, frame = read_eval_log(real_log), episodes_frame(real_log).set_index("sample_id")
    assert 0 < frame["correct"].mean() == log.results.scores[0].metrics["accuracy"].value < 1
    for sample in log.samples:
        row, values = (
            frame.loc[sample.id],
            sample.scores["behaviour"].value | sample.scores["diagnosis"].value,
        )
        assert row[list(values)].to_dict() == pytest.approx(values, nan_ok=True)
        assert (row["equation"], row["answer"]) == (sample.target, episode_record(sample).answer)
        assert row["input_tokens"] == sample.model_usage["inquiry/systematic"].input_tokens
    assert set(frame["setup"]) == {"schedule=1,1,2"}


def test_takes_a_folder_a_path_a_log_or_a_list(real_log):
    expected = episodes_frame(real_log)
    header, listed = read_eval_log(real_log, header_only=True), list_eval_logs(str(real_log.parent))
    for logs in (real_log.parent, str(real_log), header, listed, [real_log, real_log.parent]):
        assert episodes_frame(logs).equals(expected)


def test_reads_logs_in_json(template, tmp_path):
    write_eval_log(template, tmp_path / "2030-01-01T00-00-00_gil_x.json")
    assert len(episodes_frame(tmp_path)) == 6
    assert steps_frame(tmp_path)["sample_id"].nunique() == 6


def test_a_steps_row_has_its_text_label_and_candidates(real_log):
    sample = read_eval_log(real_log).samples[0]
    steps = steps_frame(real_log).query("sample_id == @sample.id")
    assert steps["kind"].tolist() == [step["kind"] for step in sample.store["inquiry"]["steps"]]
    assert steps["label"].fillna("").tolist() == sample.scores["behaviour"].metadata["labels"]
    seen = steps[steps["kind"] == "observation"]
    assert seen["candidates"].tolist() == sample.scores["diagnosis"].metadata["candidates"][1:]
    assert steps["text"].tolist()[:2] == ["set(A=1, B=1, C=1)", "{A: 1, B: 1, C: 1, D: 1}"]
    assert steps["text"].iloc[-1] == episode_record(sample).answer


def test_a_run_with_no_finished_episode_gives_rows_but_no_steps(forge):
    log = forge("gil", "...")
    assert episodes_frame(log)["status"].tolist() == ["unfinished"] * 3
    assert list(steps_frame(log)) == list(steps_frame(forge()))
    assert steps_frame(log).empty


def test_a_judges_tokens_are_not_the_learners(run, scripted):
    learner = scripted(lambda _: "Thought: Hm.\nAction: finish(A)")
    log = run("aot", learner, limit=1, model_roles={"judge": scripted(lambda _: "no labels")})
    assert read_eval_log(log).samples[0].role_usage["judge"].output_tokens == 2
    assert episodes_frame(log)[["input_tokens", "output_tokens"]].values.tolist() == [[15, 2]]


def test_a_log_of_the_first_release_gives_every_step_and_every_released_column():
    log = DATA / "stored/format_1/every_step.eval"
    (sample,), episodes, steps = read_eval_log(log).samples, episodes_frame(log), steps_frame(log)
    scores = {*sample.scores["behaviour"].value, *sample.scores["diagnosis"].value}
    assert {*RELEASED.split(), *RELEASED_FOR_EPISODES.split(), *scores} <= set(episodes)
    assert {*RELEASED.split(), *RELEASED_FOR_STEPS.split()} <= set(steps)
    assert episodes["status"].tolist() == ["scored"]
    assert steps["kind"].tolist() == [step["kind"] for step in sample.store["inquiry"]["steps"]]


def test_advice_polls_and_a_guides_answer_are_steps(tutored_log):
    steps = steps_frame(tutored_log).set_index("kind")
    assert steps.loc["advice", ["text", "detail"]].tolist() == ["tutor: Vary one input.", "What next?"]
    assert steps.loc["polled", "text"] == "D = A\nD = A"
    assert steps.loc["finish", "chosen_by"] == "guide"


def test_a_tools_call_is_a_step_with_its_result(forge):
    def edit(log):
        sample = log.samples[0]
        record = Record.from_json(sample.store[STORE_KEY])
        call = ToolUse("python", {"code": "6*7"}, "42")
        sample.store[STORE_KEY], sample.scores = replace(record, steps=(call, *record.steps)).to_json(), {}

    first = steps_frame(forge("gil", "C", edit=edit)).iloc[0]
    assert first[["kind", "text", "detail"]].tolist() == ["tooluse", "python(6*7)", "42"]


def test_the_manual_lists_every_column(real_log, template):
    manual = (Path(__file__).parents[2] / "docs/frames.md").read_text(encoding="utf-8")
    scores = template.samples[0].scores
    known = {*re.findall(r"`(\w+)`", manual), *scores["behaviour"].value, *scores["diagnosis"].value}
    assert {*episodes_frame(real_log), *steps_frame(real_log)} <= known
