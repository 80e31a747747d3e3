import csv
import json

import openpyxl
import pytest
from click.testing import CliRunner
from inspect_ai.log import list_eval_logs, read_eval_log
from installing import command
from playing import PAPER_GUIDES, PROTOCOLS, ROOT, evaluate

from inquiry_eval import Lab, limits
from inquiry_eval.cli import main


def inquiry(*arguments, typed=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)


def test_every_command_has_help():
    listed = inquiry("--help").output
    for name in (
        "list",
        "show",
        "check",
        "play",
        "study",
        "compare",
        "report",
        "labels",
        "summary",
        "export",
    ):
        assert f"\n  {name} " in listed and inquiry(name, "--help").exit_code == 0


def test_list_gives_a_line_for_each_guide_and_set():
    lines = {
        line.split()[0]: line.split()[1:]
        for line in inquiry("list").output.splitlines()
        if line.startswith("  ")
    }
    assert {*PAPER_GUIDES, "core", "science", "wide"} <= set(lines)
    assert all(
        words[0] == "inquiry-eval" and len(words) > 4 for name, words in lines.items() if name in PAPER_GUIDES
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_show_prints_exactly_what_a_model_gets(tmp_path, protocol):
    arguments = {"protocol": protocol, "shots": 1, "schedule": "2-1"}
    log = read_eval_log(
        evaluate(tmp_path, "gil", "inquiry/novice", arguments, limit=1).location, resolve_attachments=True
    )
    sent = [event.input[-1].text for event in log.samples[0].events if event.event == "model"]
    shown = inquiry("show", "gil", *(f"-T{name}={value}" for name, value in arguments.items())).output
    assert len(sent) == 9 and all(f"────\n{text}\n\n" in shown for text in sent)


def test_the_templates_are_a_prompt_file_that_changes_nothing(tmp_path):
    (tmp_path / "all.yaml").write_text(inquiry("show", "--templates").output)
    assert inquiry("show", "-T", f"prompts={tmp_path / 'all.yaml'}").output == inquiry("show").output


def test_errors_are_one_clear_line(tmp_path):
    (tmp_path / "bad.txt").write_text("y = a*b\ny = a*(b\n")
    for arguments, message in [
        (["show", "gill"], "Did you mean 'gil'"),
        (["check", tmp_path / "bad.txt"], "line 2"),
    ]:
        result = inquiry(*arguments)
        assert result.exit_code == 1 and message in result.output
    assert inquiry("check", "il", "science").output.count("ok  ") == 2


def test_check_stops_a_guide_that_loops_with_no_move(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "GUIDE_CPU_SECONDS", 0.1)
    (tmp_path / "stuck.py").write_text(
        "from inquiry_eval import hookimpl\n"
        "def stuck(notebook):\n    while True:\n        pass\n    yield\n"
        "@hookimpl\ndef inquiry_guides():\n    return {'stuck': stuck}\n"
    )
    result = inquiry("check", tmp_path / "stuck.py")
    assert result.exit_code == 1 and "loop with no move" in result.output
    assert inquiry("check", "full").exit_code == 0  # a set may take longer


def test_summary_shows_the_newest_log(tmp_path):
    assert "holds no logs" in inquiry("summary", tmp_path).output
    evaluate(tmp_path, "ao", "inquiry/ideal", limit=1)
    evaluate(tmp_path, "ao", "inquiry/novice", limit=1)
    title, accuracy, *others = inquiry("summary", tmp_path).output.splitlines()
    assert "inquiry/novice" in title and accuracy.split()[:2] == ["accuracy", "0.0%"] and len(others) < 12


def test_show_check_and_play_use_a_stand_in_for_a_tutor(tmp_path):
    plugin = ROOT / "plugins/inquiry-socratic/inquiry_socratic.py"
    arguments = ["socratic", f"-Tplugin={plugin}", "-Tschedule=1"]
    hint = "Your tutor asks: (The answer of the tutor goes here.)"
    assert hint in inquiry("show", *arguments).output
    assert inquiry("check", plugin).exit_code == 0
    typed = "set(A=1, B=2, C=4)\nIt is small.\nD = A\nfinish(D = A)\n"
    result = inquiry("play", *arguments, "--log-dir", tmp_path, typed=typed)
    assert result.exit_code == 0 and hint in result.stdout, result


def test_a_mistyped_argument_is_a_short_message(tmp_path):
    result = command("inspect", "eval", "inquiry_eval/gil", "--model=inquiry/ideal", "-Tshot=1", cwd=tmp_path)
    said = result.stdout + result.stderr
    assert result.returncode == 1 and "Did you mean 'shots'" in said and "Traceback" not in said


def test_a_person_plays_and_gets_an_ordinary_log(tmp_path):
    truth = Lab().problems[0].equation.text
    typed = f"A=1, B=2, C=4\n\nIt is small.\n{truth}\nfinish({truth})\nset(A=1)\n"
    result = inquiry(
        "play", "gil", "-Tschedule=1", "--limit=2", "--name=me", "--log-dir", tmp_path / "logs", typed=typed
    )
    log = read_eval_log(list_eval_logs(str(tmp_path / "logs"))[0])
    first, interrupted = log.samples
    assert (log.eval.task, log.eval.model, first.scores["exact_match"].value) == (
        "inquiry_eval/gil",
        "human/me",
        "C",
    )
    assert "Observation: {A: 1, B: 2, C: 4," in result.stdout and "could not use" not in result.stdout
    assert all(message.text in result.stdout for message in first.messages if message.role == "user")
    assert not interrupted.scores and result.exit_code == 1 and "Stopped early" in result.stdout


@pytest.fixture
def sheet(tmp_path):
    evaluate(tmp_path / "logs", "gil", "inquiry/systematic", limit=3)
    assert (
        "Wrote 20 Thoughts"
        in inquiry("labels", "export", tmp_path / "logs", "--out", tmp_path / "s.csv", "--count", 20).output
    )
    key = json.loads((tmp_path / "s.key.json").read_text())["thoughts"]
    with open(tmp_path / "s.csv", encoding="utf-8-sig", newline="") as file:
        return (
            tmp_path / "s.csv",
            list(csv.reader(file)),
            {name: one["labels"][0] for name, one in key.items()},
        )


def save(path, rows, delimiter=","):
    with open(path, "w", newline="", encoding="cp1252") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def test_labels_export_is_blind_and_keeps_earlier_work(sheet):
    path, rows, _ = sheet
    assert all(row[4:] == [""] * 4 for row in rows[1:])
    assert not any(word in path.read_text() for word in ("quantitative", "systematic", "eq3"))
    assert "exists" in inquiry("labels", "export", path.parent / "logs", "--out", path).output
    assert "no labels yet" in inquiry("labels", "agree", path).output


def test_labels_agree_reads_the_sheet_as_people_save_it(sheet):
    path, (header, *rows), stored = sheet
    for row in rows:
        row[4] = stored[row[0]].title()
    save(path, [header, *rows])
    assert "label: kappa 1.000, 100.0% agree, on 20 of 20" in inquiry("labels", "agree", path).output

    rows[0][4], rows[1][4] = "other", ""
    save(path, [["My labels"], [], header, *rows], ";")
    output = inquiry("labels", "agree", path).output
    assert "94.7% agree, on 19 of 20" in output and output.splitlines()[-2].split()[0] == "other"

    workbook = openpyxl.Workbook()
    for row in [header, *rows]:
        workbook.active.append(row)
    workbook.save(path.with_suffix(".xlsx"))
    assert inquiry("labels", "agree", path.with_suffix(".xlsx")).output == output

    rows[0][4] = "quantitive"
    save(path, [header, *rows])
    assert (
        "line 2: Unknown label 'quantitive'. Did you mean 'quantitative'"
        in inquiry("labels", "agree", path).output
    )
