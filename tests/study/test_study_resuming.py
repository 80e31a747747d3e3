"""What a second run does, and does not do."""

import re
import shutil

import pytest
from inspect_ai import task_identifier
from inspect_ai.log import (
    ProvenanceData,
    invalidate_samples,
    read_eval_log,
    read_eval_log_sample_summaries,
    write_eval_log,
)
from playing import DATA
from scripted_server import Fails, Says

from inquiry_eval.lab.lab import TASK_VERSION

pytestmark = pytest.mark.usefixtures("no_workers")

GUIDE = """
from inquiry_eval import Ask, Finish, hookimpl

def guess(notebook, word="now"):
    yield Ask({Finish}, f"Guess {word}.")

@hookimpl
def inquiry_guides():
    return {"guess": guess}
"""


def test_a_finished_study_calls_no_model_and_additions_run_alone(bench, server, study):
    study()
    assert "2/2" in bench.run()
    first, calls = bench.finished(), len(server.requests)

    study(models=[server.entry(base_url="http://127.0.0.1:0/v1", api_key="new", max_connections=3)])
    assert "0 to run" in bench.run()
    assert len(server.requests) == calls

    bench.write(GUIDE, "guess.py")
    study(models=[server.entry(), server.entry("n")], guides=["ao", "guess"], plugins=["guess.py"])
    assert "4 cells, 3 to run" in bench.run()
    assert server.episodes_begun() == 8
    assert first < bench.finished()

    logs = bench.logs()
    study()
    assert "a report counts those too" in bench.run()
    assert bench.logs() == logs, "cells that are merely absent stay"
    assert not any(
        b"sk-hush-hush" in path.read_bytes() for path in bench.log_dir.rglob("*") if path.is_file()
    )
    assert "sk-hush-hush" not in "".join(header.model_dump_json() for header in bench.headers())


@pytest.mark.parametrize(
    ("name", "before", "after", "changes", "untouched"),
    [
        ("p.yaml", "finish: Say it.", "finish: Say it now.", {"guides": "gil", "prompts": "p.yaml"}, 0),
        ("e.txt", "D = A+B+C", "D = A*B+C", {"equations": ["e.txt", "core"], "count": 1}, 1),
        ("g.py", GUIDE, GUIDE.replace("now", "at once"), {"guides": ["guess", "ao"], "plugins": "g.py"}, 1),
    ],
    ids=["prompt", "equations", "guide"],
)
def test_an_edit_sets_its_cells_aside_and_undoing_it_brings_them_back(
    bench, server, study, name, before, after, changes, untouched
):
    bench.write(before, name)
    study(**changes)
    bench.run()
    old = set(bench.logs())

    bench.write(after, name)
    reason = "To be run again: 1 cell. The prompts, the guide or the equations changed."
    assert reason in bench.plan()
    output = bench.run()
    assert reason in output and "Moved 1 outdated cell " in output
    assert len(bench.logs()) == len(old)
    assert len(old & set(bench.logs())) == untouched
    assert len(bench.logs(superseded=True)) == 1

    calls = len(server.requests)
    bench.write(before, name)
    output = bench.run()
    assert "0 to run" in output and "run again" not in output
    assert (set(bench.logs()), len(server.requests)) == (old, calls)
    assert len(bench.logs(superseded=True)) == 1


def test_an_edit_outdates_the_cells_of_models_left_out_of_the_run(bench, study):
    bench.write("D = A+B+C", "e.txt")
    study(models=["inquiry/ideal", "inquiry/novice"], equations="e.txt", count=None)
    bench.run()
    bench.write("D = A-B+C", "e.txt")
    bench.run("--model", "inquiry/ideal")
    assert [header.eval.model for header in bench.headers()] == ["inquiry/ideal"]
    assert len(bench.logs(superseded=True)) == 2


def test_settings_reach_the_model_and_labels_reach_the_log(bench, server, study):
    hot = server.entry(label="[red]hot[/]", temperature=1)
    study(models=[server.entry(), hot], max_tokens=77, count=1)
    assert "[red]hot[/]" in bench.run()
    assert {(r["temperature"], r["max_tokens"]) for r in server.requests} == {(0, 77), (1, 77)}
    metadata = [header.eval.metadata for header in bench.headers()]
    assert {"study": "study", "model_label": "[red]hot[/]"} in [one["inquiry_study"] for one in metadata]
    assert [one["inquiry"]["guide"] for one in metadata] == ["ao", "ao"]

    study(models=[server.entry(), hot | {"temperature": 0.5}], max_tokens=77, count=1)
    output = bench.run()
    assert "1 to run" in output and "To be run again: 1 cell. The learner's temperature changed." in output
    assert (len(bench.logs()), len(bench.logs(superseded=True))) == (2, 1)


def test_options_are_axes_and_the_judge_gets_its_role(bench, server, study):
    bench.write(GUIDE, "g.py")
    study(guides="guess", plugins="g.py", options={"word": ["up", "down"]}, judge="inquiry/ideal", count=1)
    bench.run()
    assert {r["messages"][0]["content"].split("Guess ")[1][:2] for r in server.requests} == {"up", "do"}
    assert [header.eval.model_roles["judge"].model for header in bench.headers()] == ["inquiry/ideal"] * 2


def test_a_cell_grows_without_repeats_and_never_shrinks(bench, server, study):
    study(count=3)
    bench.run("--limit", "1")
    assert "counts those too" not in bench.run()
    assert server.episodes_begun() == 3
    output = bench.run("--limit", "2")
    assert "0 to run" in output and "counts those too" in output
    study(count=3, epochs=2)
    bench.run("--limit", "1")
    assert "6/6" in bench.run()
    assert (server.episodes_begun(), len(bench.finished()), len(bench.logs())) == (6, 6, 1)


def test_an_unfinished_cell_survives_moving_and_renaming_its_files(bench, server, study):
    bench.write("name,equation\none,D = A+B+C\ntwo,D = A*B*C", "e.csv")
    study(equations="e.csv")
    bench.run("--limit", "1")
    (bench.file.parent / "e.csv").rename(bench.file.parent / "laws.csv")
    study(equations="laws.csv", models=[server.entry(args={"client_timeout": 50})])
    bench.file = bench.file.parent.rename(bench.root / "moved") / "study.yaml"
    bench.log_dir = bench.log_dir.rename(bench.root / "moved-logs")
    assert "2/2" in bench.run()
    assert (server.episodes_begun(), len(bench.logs()), bench.logs(superseded=True)) == (2, 1, [])


def test_an_errored_episode_is_retried_at_once(bench, server, study):
    faults = iter([Fails(400, "a passing fault")])
    server.fault = lambda request: next(faults, None)
    study()
    assert "2/2" in bench.run()
    assert server.episodes_begun() == 3


def test_a_failing_cell_is_named_stops_no_other_and_is_not_scored_as_wrong(bench, server, study):
    bench.write("D = A+B+C\nD = Q*B*C", "e.txt")
    server.fault = lambda request: (
        Fails(400, "no Q here")
        if request["model"] == "m" and re.search(r"\bQ\b", request["messages"][0]["content"])
        else "Action: finish(D = A+B+C)"
    )
    study(models=[server.entry(), server.entry("n")], equations="e.txt")
    output = bench.run(status=1)
    rows = [line.split() for line in output.splitlines()]
    assert ["openai-api/test/m", "ao", "1/2", "100.0%", "1", "error"] in rows
    assert ["openai-api/test/n", "ao", "2/2", "50.0%"] in rows
    assert "no Q here" in output
    assert "\n  openai-api/test/m ao equations=e.txt" in output

    kept, begun = bench.finished(), server.episodes_begun()
    server.fault = lambda request: None
    bench.run()
    assert kept < bench.finished()
    assert server.episodes_begun() == begun + 1
    assert not any(sample.error for log in bench.logs() for sample in read_eval_log_sample_summaries(log))


def test_a_file_edited_in_mid_run_fails_its_cell_and_does_not_mislabel_it(bench, server, study):
    bench.write("D = A+B+C", "e.txt")
    server.fault = lambda request: bench.write("D = A-B-C", "e.txt")
    study(guides=["ao", "aot"], equations="e.txt", count=None)
    assert "changed after the study began" in bench.run(status=1)
    assert len(bench.logs()) == 1


def test_warnings_from_a_cell_reach_the_user(bench, server, study):
    server.fault = lambda request: Says("Action: se", finish_reason="length")
    study()
    assert "Raise --max-tokens" in bench.run()


def test_the_fullest_log_wins_and_a_damaged_one_is_kept_aside(bench, server, study):
    study(count=3)
    bench.run("--limit", "1")
    small = shutil.copy(bench.logs()[0], bench.root / "small.eval")
    bench.run("--limit", "2")
    folder = bench.logs()[0].parent
    shutil.copy(small, folder / "2999-01-01T00-00-00_newer_x.eval")
    (folder / "2999-01-01T00-00-00_torn_x.eval").write_bytes(b"PK")
    bench.run()
    assert (server.episodes_begun(), len(bench.logs()), len(bench.logs(superseded=True))) == (3, 1, 1)


@pytest.mark.parametrize(("text", "said"), [('{"format": 2}', "has format 2"), ("{", "is damaged")])
def test_bookkeeping_that_cannot_be_read_stops_the_run(bench, study, text, said):
    study()
    record = bench.log_dir / "model" / "cell" / "cell.json"
    record.parent.mkdir(parents=True)
    record.write_text(text)
    assert said in bench.run(status=1)


def test_a_study_of_this_task_version_is_found_finished(bench):
    shutil.copytree(DATA / "stored" / f"format_{TASK_VERSION}" / "study", bench.log_dir)
    shutil.copy(DATA / "stored" / f"format_{TASK_VERSION}" / "study.yaml", bench.file)
    assert "1 cell, 0 to run" in bench.run() and not bench.logs(superseded=True)


@pytest.mark.parametrize("version", [1, 2])
def test_a_study_of_an_earlier_release_is_kept_whole_and_run_again_with_the_reason(bench, version):
    shutil.copytree(DATA / "stored" / f"format_{version}" / "study", bench.log_dir)
    shutil.copy(DATA / "stored" / f"format_{version}" / "study.yaml", bench.file)
    (stored,) = (path.read_bytes() for path in bench.logs())
    reason = f"1 cell. inquiry-eval was upgraded, from task version {version} to {TASK_VERSION}."
    assert reason in bench.plan() and not bench.logs(superseded=True)
    output = bench.run()
    assert output.index(reason) < output.index("1 to run")
    assert [path.read_bytes() for path in bench.logs(superseded=True)] == [stored]
    assert [(log.eval.task_version, log.results.completed_samples) for log in bench.headers()] == [
        (TASK_VERSION, 2)
    ]


def test_more_episodes_are_open_than_there_are_connections(bench, server, study):
    study(models=[server.entry(max_connections=2)], count=3)
    bench.run()
    assert bench.headers()[0].eval.config.max_samples == 3


def test_a_cell_goes_on_from_its_log_even_if_inspect_would_take_that_for_another_task(bench, server, study):
    study(models=[server.entry(max_tokens=55)], judge=server.entry("j"))
    bench.run("--limit", "1")
    (path,), kept = bench.logs(), bench.finished()
    log = read_eval_log(path)
    identity = task_identifier(log, None)
    log.plan.steps[-1].params_passed = {"as_another_release_logs_it": True}
    assert task_identifier(log, None) != identity
    write_eval_log(log, path)

    with type(server)() as moved:
        study(models=[moved.entry(max_tokens=55, api_key="sk-the-new-key")], judge=moved.entry("j"))
        assert "2/2" in bench.run()
    assert kept < bench.finished() and (server.episodes_begun(), moved.episodes_begun()) == (1, 1)
    assert {(request["temperature"], request["max_tokens"]) for request in moved.requests} == {(0, 55)}
    (log,) = map(read_eval_log, bench.logs())
    assert log.eval.metadata.keys() == {"inquiry", "inquiry_study"} and log.eval.model_args == {}
    assert log.eval.model_roles["judge"].base_url == moved.url
    assert not re.search("sk-the-new-key|sk-hush-hush", log.model_dump_json())


def test_an_invalidated_episode_is_run_again_and_one_with_no_grade_is_left_out(bench, server, study):
    server.fault = lambda request: "Action: finish(D = A+B+C)"
    bench.write("D = A+B+C\nD = A*B*C\nD = A*B+C", "e.txt")
    study(equations="e.txt", count=None)
    assert "33.3%" in bench.run()
    (path,) = bench.logs()
    log = read_eval_log(path)
    invalid, ungraded = (one for one in log.samples if one.scores["exact_match"].value == "I")
    ungraded.scores["exact_match"].value = "N"
    write_eval_log(invalidate_samples(log, [invalid.uuid], ProvenanceData(author="a user")), path)
    output = bench.run()
    assert "3/3" in output and "50.0%" in output and server.episodes_begun() == 4
