"""The task under Inspect: protocols, faults, scoring again, and the readers of its logs."""

import shutil

import inspect_ai
import pytest
from click.testing import CliRunner
from inspect_ai.log import read_eval_log
from installing import command
from playing import PROTOCOLS, ROOT, evaluate, served
from scripted_server import Fails, Says, ScriptedServer
from serving import IDEAL, assert_not_scored, at_calls, from_call

from inquiry_eval import InquiryError, episodes_frame, read_profiles
from inquiry_eval.cli import main
from inquiry_eval.inspect_ext.profile.scorer import skill
from inquiry_eval.profile.items import SKILLS

QUICK = {"limit": None, "log_realtime": False, "ctl_server": False}
FULL = Fails(400, "This model's maximum context length is 100 tokens.")


def run(folder, script, arguments=None, **options):
    with ScriptedServer(script) as server:
        arguments = {"skills": "check", "count": 1} | (arguments or {})
        log = evaluate(folder, "profile", served(server), arguments, max_samples=1, **QUICK | options)
    return log, server.requests


def metrics(log):
    return {name: one.value for score in log.results.scores for name, one in score.metrics.items()}


def inquiry(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Logs of the ideal learner, in two epochs, and of the guesser."""
    made = tmp_path_factory.mktemp("profiles")
    for name, epochs in (("ideal", 2), ("guesser", 1)):
        evaluate(made / name, "profile", f"inquiry/{name}", {"count": 4}, epochs=epochs, **QUICK)
    return made


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_protocol_corrects_unusable_replies_and_then_takes_one_call_an_item(tmp_path, protocol):
    stray = Says(calls=[("think", "{}"), ("think", "{}")]) if protocol == "tools" else "I wonder."
    log, requests = run(tmp_path, at_calls({1: stray, 2: ""}), {"skills": None, "protocol": protocol})
    assert [metrics(log)[name] for name in SKILLS] == [1] * 4 and len(requests) == 6
    assert all(
        bool(one.get("tools")) == (protocol == "tools") and one["temperature"] == 0 for one in requests
    )
    roles = {"text": "uauau", "single_prompt": "u", "tools": "uattau"}[protocol]
    assert "".join(one["role"][0] for one in requests[2]["messages"]) == roles
    assert "could not use that reply" in requests[2]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("script", "options", "metric", "said"),
    [
        (lambda request: "Maybe.", {}, "missing", "no usable reply"),
        (lambda request: Says("Row 1 is", finish_reason="length"), {}, "limited", "limit (cut_off: 1)"),
        (at_calls({1: "Maybe."}, FULL), {}, "limited", "limit (context: 1)"),
        (IDEAL, {"token_limit": 5}, "limited", "limit (token: 1)"),
    ],
)
def test_an_item_with_no_answer_scores_0_and_the_cause_is_said(tmp_path, script, options, metric, said):
    log, requests = run(tmp_path, script, **options)
    assert (metrics(log)["check"], metrics(log)[metric]) == (0, 1) and len(requests) <= 3
    assert said in inquiry("summary", log.location)


def test_a_context_too_small_for_the_prompt_is_an_error(tmp_path):
    assert_not_scored(run(tmp_path, lambda request: FULL)[0], "Even the first prompt")


def test_an_outage_is_never_a_wrong_answer_even_when_scored_again(tmp_path):
    broken = from_call(2, Says("Answer: y", finish_reason="abort"))
    log, _ = run(tmp_path, broken, {"count": 2}, max_retries=0, fail_on_error=False)
    for scored in (
        log,
        inspect_ai.score(read_eval_log(log.location), skill(), model="inquiry/ideal", action="overwrite"),
    ):
        assert [bool(sample.scores) for sample in scored.samples] == [True, False]
        assert metrics(scored)["check"] == 1
    assert "1 of 2 items have no score" in inquiry("summary", tmp_path)


def test_the_frames_hold_the_logs_own_figures_and_pair_the_items(folder):
    found = read_profiles(folder)
    figures = found.figures.set_index(["model", "skill", "difficulty"])
    assert set(figures.loc["inquiry/ideal"].score) == {1} and set(figures["items"]) == {2, 4}
    assert set(figures.setup) == {"count=4"} and not any(found.cautions.values())
    logged = metrics(read_eval_log(next((folder / "guesser").iterdir()), header_only=True))
    for name in SKILLS:
        row = figures.loc["inquiry/guesser", name, "all"]
        assert [row.score, row.low, row.high, row.chance] == pytest.approx(
            [logged[name + part] for part in ("", "_low", "_high", "_chance")]
        )
    assert found.items.pivot(index="item", columns="model", values="score").dropna().shape == (16, 2)
    assert "  check     0.50   0.15 to 0.85    0.50   0.50   0.50" in inquiry("summary", folder / "guesser")


def test_the_readers_of_episodes_pass_over_a_profile(folder, tmp_path):
    shutil.copytree(folder / "guesser", tmp_path / "logs")
    with pytest.raises(InquiryError, match="is a profile"):
        episodes_frame(tmp_path / "logs")
    episodes = shutil.copy(ROOT / "logs" / "smollm2-il.eval", tmp_path / "logs")
    assert set(episodes_frame(tmp_path / "logs").log) == {episodes}
    assert set(read_profiles(tmp_path / "logs").figures.model) == {"inquiry/guesser"}


@pytest.mark.slow
def test_the_commands_score_and_report_take_a_profile(folder, tmp_path):
    log = shutil.copy(next((folder / "guesser").iterdir()), tmp_path)
    before = metrics(read_eval_log(log))
    result = command("inspect", "score", log, "--action", "overwrite", "--overwrite", cwd=tmp_path)
    assert result.returncode == 0 and metrics(read_eval_log(log)) == before, result.stderr
    shutil.copy(ROOT / "logs" / "smollm2-il.eval", tmp_path)
    assert "Wrote" in inquiry("report", tmp_path, "--out", tmp_path / "report")
