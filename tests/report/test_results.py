import os
import shutil

import pytest
from inspect_ai import Task, eval as inspect_eval, score as inspect_score
from inspect_ai.dataset import Sample
from inspect_ai.log import (
    ProvenanceData,
    exclude_samples,
    invalidate_samples,
    read_eval_log,
    write_eval_log,
)
from inspect_ai.solver import solver

from inquiry_eval import InquiryError, episode_solver, episodes_frame, steps_frame
from inquiry_eval.inspect_ext.scoring.scorers import behaviour
from inquiry_eval.report.data import episodes
from inquiry_eval.report.data.results import read_results


def names(logs):
    return [str(one.name) for one in read_results(logs).conditions]


def test_reads_subfolders_but_not_superseded_ones(forge, tmp_path):
    forge("il", folder="logs [1]/a b/c")
    forge("ao", folder="logs [1]/a b/superseded/old")
    assert names(tmp_path / "logs [1]") == ["lab/model, il, 0-shot"]
    assert names(tmp_path / "logs [1]/a b/superseded") == ["lab/model, ao, 0-shot"]


def test_only_the_newest_retry_counts(forge, tmp_path):
    def retry(created):
        def edit(log):
            log.eval.task_id, log.eval.created = "same", f"2030-01-0{created}T00:00:00+00:00"

        return edit

    newest = forge("il", "CCI", edit=retry(2))
    forge("il", "I..", edit=retry(1))
    results = read_results(tmp_path)
    assert results.conditions[0].episodes["log"].tolist() == [str(newest)] * 3
    assert "1 log that a retry" in results.notes[0]


def test_names_foreign_and_broken_logs_and_reads_the_rest(forge, tmp_path):
    good = forge("il")
    (tmp_path / "logs/cut.eval").write_bytes(good.read_bytes()[:500])
    inspect_eval(
        Task([Sample("hi")], [], name="other"), "inquiry/ideal", log_dir=str(tmp_path), display="none"
    )
    results = read_results(tmp_path)
    assert len(results.conditions) == 1
    assert "it is a log of other" in results.notes[0]
    assert "Could not read" in results.notes[1] and "cut.eval" in results.notes[1]


def test_says_why_there_is_nothing_to_read(tmp_path):
    with pytest.raises(InquiryError, match="does not exist"):
        read_results(tmp_path / "nowhere")
    with pytest.raises(InquiryError, match="no readable inquiry-eval log"):
        read_results(tmp_path)
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(InquiryError, match=r"Could not read .*notes\.txt"):
        read_results(tmp_path / "notes.txt")
    with pytest.raises(InquiryError, match="must be a folder"):
        read_results([3])


def provenance(**changes):
    return lambda log: log.eval.metadata["inquiry"].update(changes)


@pytest.mark.parametrize(
    ("edit", "shown"),
    [
        (lambda log: log.eval.metadata["inquiry"]["settings"].update(noise=0.1), "noise=0.1"),
        (lambda log: log.eval.metadata["inquiry"]["settings"].update(plugin=["p.py"]), "plugin=p.py"),
        (lambda log: log.eval.metadata["inquiry"]["settings"].update(options={"k": 2}), 'options={"k": 2}'),
        (provenance(fingerprint="edited"), "fingerprint=edited"),
        (provenance(replay="other.eval"), "replay=other.eval"),
        (lambda log: setattr(log.plan.config, "temperature", 0.7), "temperature=0.7"),
        (lambda log: setattr(log.eval.model_generate_config, "max_tokens", 9), "max_tokens=9"),
        (lambda log: setattr(log.eval, "task_version", 99), "task_version=99"),
        (lambda log: setattr(log.eval.config, "token_limit", 50), "token_limit=50"),
        (lambda log: log.eval.metadata["inquiry"]["settings"].update(python=True), "python=true"),
        (lambda log: log.eval.model_args.update(revision="v2"), "model.revision=v2"),
        (
            lambda log: setattr(log.eval, "model_base_url", "http://me:pw@127.0.0.1:1/v1"),
            "=http://127.0.0.1:1/v1",
        ),
        (lambda log: log.samples[0].scores["behaviour"].metadata.update(labelled_by="a/b"), "judge=a/b"),
    ],
)
def test_runs_that_differ_are_split_and_the_difference_is_named(forge, edit, shown):
    found = names([forge("gil", "CI"), forge("gil", "CI", edit=edit)])
    assert len(set(found)) == 2
    assert [shown in name for name in found].count(True) == 1


@pytest.mark.slow
def test_another_solver_is_another_condition(run):
    @solver
    def unchanged(level=1):
        return episode_solver(lambda guide: guide)

    logs = [run("ao", limit=1), *(run("ao", limit=1, solver=unchanged(level)) for level in (1, 2))]
    assert [name.partition("0-shot")[2] for name in names(logs)] == [
        "",
        ", solver=unchanged(level=1)",
        ", solver=unchanged(level=2)",
    ]


def test_transport_settings_and_keys_neither_split_nor_show(forge):
    def edit(log):
        log.plan.config.max_connections, log.plan.config.cache = 64, True
        log.eval.model_args |= {"api_key": "hunter2", "tensor_parallel_size": 4}

    (condition,) = read_results([forge("gil", "C"), forge("gil", "C", edit=edit)]).conditions
    assert "hunter2" not in str(condition.identity)


def test_a_studys_label_names_the_model_but_never_merges_two(forge):
    def labelled(log):
        log.eval.metadata["inquiry_study"] = {"model_label": "Small"}

    first, second = forge("il", "C", edit=labelled), forge("gil", "C", model="lab/other", edit=labelled)
    assert names(first) == ["Small, il, 0-shot"]
    assert names([first, second]) == ["Small (lab/model), il, 0-shot", "Small (lab/other), gil, 0-shot"]


def test_models_and_guides_take_display_names(forge):
    logs = [forge("il", "C"), forge("gil", "C")]
    conditions = read_results(logs, display={"lab/model": "Small", "gil": "Guided"}).conditions
    assert [str(one.name) for one in conditions] == ["Small, il, 0-shot", "Small, Guided, 0-shot"]
    with pytest.raises(InquiryError, match="Did you mean 'lab/model'"):
        read_results(logs, display={"lab/modle": "Small"})
    with pytest.raises(InquiryError, match="the same name"):
        read_results(logs, display={"gil": "il"})


def test_two_files_of_one_name_stay_apart_without_their_paths(forge):
    first, second = names([forge("gil", "C", equations=f"/home/{user}/laws.csv") for user in ("ann", "bo")])
    assert first != second and "equations=laws.csv" in first and "home" not in first + second


def test_runs_are_one_if_their_temperatures_were_never_sent(forge):
    def asked_for(temperature):
        def edit(log):
            log.plan.config.temperature = temperature
            log.samples[0].scores["exact_match"].metadata["decoding"] = {"temperature": None}

        return edit

    logs = [forge("gil", "C", edit=asked_for(temperature)) for temperature in (0, 0.7)]
    assert names(logs) == ["lab/model, gil, 0-shot, temperature=unset"]


def test_a_log_that_does_not_say_what_was_sent_pools_with_its_repeat(forge):
    def edit(log):
        log.samples[0].scores["exact_match"].metadata["decoding"] = {"temperature": 0}

    assert names([forge("gil", "C", edit=edit), forge("gil", "E")]) == ["lab/model, gil, 0-shot"]


def test_repeats_and_epochs_are_not_new_equations(forge):
    (once,) = read_results(forge("gil", "CCICII")).conditions
    (often,) = read_results([forge("gil", "CCICII", "CCICII"), forge("gil", "CCICII")]).conditions
    assert (len(often.scored), len(often.equations)) == (18, 6)
    assert often.accuracy == once.accuracy


def test_an_equation_weighs_the_same_however_often_it_was_tried(forge):
    assert read_results(forge("gil", "CI", "C.", "C.")).conditions[0].accuracy.value == 0.5


def failing_on_four_inputs(messages):
    if "D=<number>" in messages[-1].text and "E=<number>" not in messages[-1].text:
        raise ValueError("the server fell over")
    return "Action: finish(A)"


@pytest.mark.parametrize("score_on_error", [False, True])
def test_an_error_is_not_a_wrong_answer(run, scripted, score_on_error):
    log = run("ao", scripted(failing_on_four_inputs), fail_on_error=False, score_on_error=score_on_error)
    frame = episodes_frame(log).set_index("variables")
    assert frame["status"].to_dict() == {3: "scored", 4: "error", 5: "scored"}
    assert frame["correct"].isna().tolist() == [False, True, False]
    assert "the server fell over" in frame["error"][4]


@pytest.mark.parametrize("at_once", [1, 6])
def test_episodes_that_a_failure_cut_short_are_unfinished(run, scripted, at_once):
    def reply(messages):
        failing_on_four_inputs(messages)
        return "Action: set(A=1)"

    results = read_results(run("ao", scripted(reply), limit=3, max_samples=at_once))
    statuses = results.conditions[0].episodes["status"].tolist()
    assert statuses == ["scored" if at_once == 1 else "unfinished", "error", "unfinished"]
    assert "its status is error" in results.notes[0]


def test_excluded_and_invalidated_episodes_have_no_score(forge):
    def edit(log):
        who = ProvenanceData(author="me", reason="leaked")
        exclude_samples(log, [log.samples[0].id], who)
        marked = invalidate_samples(log, [log.samples[1].uuid], who)
        log.samples, log.invalidated = marked.samples, marked.invalidated

    assert episodes_frame(forge("gil", "CCC", edit=edit))["status"].tolist() == [
        "excluded",
        "excluded",
        "scored",
    ]


def test_a_log_without_scores_is_graded_from_its_steps(run, real_log, tmp_path):
    log = run("gil", "inquiry/systematic", tmp_path, 6, task_args={"schedule": "1,1,2"}, score=False)
    columns = ["sample_id", "correct", "answer", "outcome", "calls"]
    assert episodes_frame(log)[columns].equals(episodes_frame(real_log)[columns])
    assert "no behaviour or diagnosis scores" in read_results(log).notes[0]
    assert steps_frame(log)["label"].isna().all()


def test_a_rescored_copy_replaces_its_original(real_log, tmp_path):
    original = shutil.copy(real_log, tmp_path / "z.eval")
    os.utime(original, (0, 0))
    rescored = inspect_score(read_eval_log(original), behaviour(), action="append", display="none")
    for sample in rescored.samples:
        sample.scores["behaviour1"].value["strategic"] = 0.125
    write_eval_log(rescored, tmp_path / "a-scored.eval")
    assert episodes_frame(tmp_path)["strategic"].tolist() == [0.125] * 6


def test_a_list_too_long_for_a_summary_is_read_from_the_sample(forge):
    def edit(log):
        log.samples[0].scores["diagnosis"].metadata["candidates"] = [58] * 400

    assert episodes_frame(forge("gil", "C", edit=edit))["candidates"][0] == [58] * 400


@pytest.mark.slow
def test_worker_processes_read_the_same(forge, monkeypatch):
    logs = [forge("il", "CI."), forge("gil", "CCI")]
    monkeypatch.setattr(episodes, "_EPISODES_WORTH_A_PROCESS", 1)
    alone = read_results(logs).conditions
    monkeypatch.setattr("inquiry_eval.report.data.results.episode_rows", None)
    for one, other in zip(alone, read_results(logs, workers=2).conditions, strict=True):
        assert one.episodes.equals(other.episodes)
