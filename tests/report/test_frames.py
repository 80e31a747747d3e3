import re
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log, write_eval_log

from inquiry_eval import episode_record, episodes_frame, steps_frame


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


def test_the_manual_lists_every_column(real_log, template):
    manual = (Path(__file__).parents[2] / "docs/reports.md").read_text(encoding="utf-8")
    scores = template.samples[0].scores
    known = {*re.findall(r"`(\w+)`", manual), *scores["behaviour"].value, *scores["diagnosis"].value}
    assert {*episodes_frame(real_log), *steps_frame(real_log)} <= known
