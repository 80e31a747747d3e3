"""Users' files as the commands meet them."""

import json

import pytest
from inspect_ai.log import read_eval_log
from installing import command

from inquiry_eval import Lab
from inquiry_eval.chat.writing.examples import read_prompts
from inquiry_eval.datasets.files.rows import equation_from
from inquiry_eval.datasets.files.sources import load_equations
from inquiry_eval.errors import InquiryError
from inquiry_eval.spot_check.agreement import paired_labels


@pytest.mark.slow
def test_each_skipped_row_is_named_in_the_terminal_and_the_log(tmp_path):
    (tmp_path / "laws.csv").write_text("name,equation\na,y = 2*x\nb,y = x +\nc,y = u | v\n")
    arguments = ["-T", "equations=laws.csv", "-T", "skip_bad_rows=true", "--model", "inquiry/novice"]
    arguments += ["--display", "plain", "--log-dir", "logs"]
    result = command("inspect", "eval", "inquiry_eval/il", *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (log,) = (read_eval_log(path, header_only=True) for path in (tmp_path / "logs").glob("*.eval"))
    assert (log.status, log.results.completed_samples) == ("success", 1)
    places = ["laws.csv, line 3", "laws.csv, line 4"]
    assert [row.split(":")[0] for row in log.eval.metadata["inquiry"]["skipped_rows"]] == places
    printed = " ".join((result.stdout + result.stderr).split())
    assert all(f"Skipped {place}" in printed for place in places), printed


@pytest.mark.parametrize("name", ["laws, final.csv", "1,2,.txt"])
def test_a_file_name_may_hold_a_comma(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("y = 2*x\n")
    # Inspect's command line hands a task the pieces between the commas.
    assert [problem.key for problem in Lab(equations=name.split(",")).problems] == ["y = 2*x"]


def test_a_stray_zero_byte_does_not_make_a_file_utf_16(tmp_path):
    (tmp_path / "f.csv").write_bytes(b"name,equation\nnewton\0,F = m*a\n")
    with pytest.raises(InquiryError, match="it is damaged"):
        load_equations(tmp_path / "f.csv")


def test_control_characters_are_dropped_from_a_cell():
    assert equation_from({"name": "\x1b[32mnewton\x1b[0m\0", "equation": "F = m*a"}).name == "newton"


def test_a_prompt_file_pasted_from_a_chat_on_a_mac(tmp_path):
    (tmp_path / "p.yaml").write_text("```yaml\nexploration_hint: Ampe\u0300re\n```\n", encoding="utf-8")
    assert read_prompts(tmp_path / "p.yaml")[0] == {"exploration_hint": "Amp\xe8re"}


def labelled(folder, stored):
    (folder / "sheet.csv").write_text("```csv\nid,label\nt1,qualitative\n```\n")
    (folder / "key.json").write_text(json.dumps({"format": 1, "thoughts": {"t1": {"labels": stored}}}))
    return paired_labels(folder / "sheet.csv", folder / "key.json")[0]["label"]


def test_a_sheet_of_labels_pasted_from_a_chat(tmp_path):
    assert labelled(tmp_path, ["quantitative"]) == [("qualitative", "quantitative")]


@pytest.mark.parametrize("stored", [[], [" qualitative "], "qualitative"])
def test_a_damaged_key_is_refused_and_not_counted_as_disagreement(tmp_path, stored):
    with pytest.raises(InquiryError, match="has been edited"):
        labelled(tmp_path, stored)
