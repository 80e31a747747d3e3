import json

import pytest
from click.testing import CliRunner
from playing import DATA, PROTOCOLS, evaluate

from inquiry_eval import episode_record
from inquiry_eval.cli import main


def export(logs, out, *flags):
    result = CliRunner().invoke(
        main, ["export", str(logs), "--out", str(out), *flags], catch_exceptions=False
    )
    rows = [json.loads(line) for line in out.read_text().splitlines()] if result.exit_code == 0 else None
    return result.output, rows


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_solved_episode_is_written_as_it_was_played(tmp_path, protocol):
    (sample,) = evaluate(
        tmp_path / "logs", "gil", args={"protocol": protocol, "schedule": 2}, limit=1
    ).samples
    _, rows = export(tmp_path / "logs", tmp_path / "out.jsonl")
    replies = [message for row in rows for message in row["messages"] if message["role"] == "assistant"]
    assert len(replies) == episode_record(sample).calls and sample.target in json.dumps(replies[-1])
    assert all(
        (row["messages"][0]["role"], row["messages"][-1]["role"]) == ("user", "assistant") for row in rows
    )
    assert rows[0]["messages"][0]["content"].startswith("A hidden equation")
    assert ("tools" in rows[0]) == (protocol == "tools")


def test_the_outcome_chooses_the_episodes_and_no_file_is_lost(tmp_path):
    logs, out = tmp_path / "logs", tmp_path / "out.jsonl"
    evaluate(logs, "ao", "inquiry/novice")
    assert "No episode in the logs has the outcome correct" in export(logs, out)[0] and not out.exists()
    evaluate(logs, "ao", "inquiry/ideal", limit=1)
    assert len(export(logs, tmp_path / "all.jsonl", "--outcome", "all")[1]) == 3
    assert len(export(logs, out)[1]) == 1
    assert "exists" in export(logs, out, "--outcome", "all")[0] and len(out.read_text().splitlines()) == 1


def test_a_log_of_the_first_format(tmp_path):
    _, rows = export(DATA / "stored/format_1/study", tmp_path / "out.jsonl", "--outcome", "all")
    assert len(rows) == 2
