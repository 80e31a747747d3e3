"""Whole commands in their own processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import tomllib
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.solver import SolverSpec
from installing import command, install
from playing import ROOT, evaluate, metrics
from scripted_server import ScriptedServer, as_learner


def logs_in(folder):
    return [read_eval_log(info) for info in list_eval_logs(str(folder))]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The package as it stands, committed in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(
        ROOT / "inquiry_eval", folder / "inquiry_eval", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for arguments in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Add all"],
    ):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_when_installed_outside_the_checkout(tmp_path, repository, source):
    site = tmp_path / "site-packages"
    if source == "wheel":
        assert (
            command(
                "python", "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=repository
            ).returncode
            == 0
        )
    install(site, *(tmp_path.glob("*.whl") if source == "wheel" else [f"git+{repository.as_uri()}"]))
    assert {entry.name for entry in site.iterdir() if not entry.name.endswith("-info")} == {
        "bin",
        "inquiry_eval",
    }
    where = command(
        "python", "-c", "import inquiry_eval; print(inquiry_eval.__file__)", cwd=tmp_path, path=site
    )
    assert where.stdout.startswith(str(site))
    arguments = [
        "--model",
        "inquiry/ideal",
        "--limit",
        2,
        "-T",
        "variables=3,4",
        "-T",
        "shots=1",
        "-T",
        "schedule=n,n",
    ]
    result = command("inspect", "eval", "inquiry_eval/gil", *arguments, cwd=tmp_path, path=site)
    assert result.returncode == 0, result.stderr
    (log,) = logs_in(tmp_path / "logs")
    assert (log.eval.task, metrics(log)["accuracy"]) == ("inquiry_eval/gil", 1)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repository, text=True).strip()
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert log.eval.metadata["inquiry"]["release"] == {
        "version": version,
        "commit": head if source == "git" else None,
    }
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


def test_the_entry_point_loads_nothing_heavy(tmp_path):
    program = "import sys, inquiry_eval.inspect_ext.entry_point; print(*sys.modules)"
    loaded = set(command("python", "-c", program, cwd=tmp_path).stdout.split())
    assert "inquiry_eval.tasks" in loaded
    assert not loaded & {
        "sympy",
        "mpmath",
        "datasets",
        "pandas",
        "matplotlib",
        "scipy",
        "inquiry_eval.plugins",
    }


def test_the_drop_in_solver(tmp_path):
    log = evaluate(
        tmp_path, args={"schedule": 2}, solver=SolverSpec(str(ROOT / "solvers" / "recap.py")), limit=1
    )
    recaps = [
        message.text
        for message in log.samples[0].messages
        if "All the observations:\nA | B | C | D\n" in message.text
    ]
    assert len(recaps) == 2 and metrics(log)["accuracy"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scorer", "name", "expected"),
    [
        (ROOT / "scorers" / "ever_stated.py", "ever_stated", lambda value: value == "C"),
        ("inquiry_eval/behaviour", "behaviour", lambda value: value["thoughts"] == 7),
        ("inquiry_eval/diagnosis", "diagnosis", lambda value: value["knowable_after"] == 1),
    ],
    ids=["drop-in", "behaviour", "diagnosis"],
)
def test_inspect_score_on_an_existing_log(tmp_path, scorer, name, expected):
    log = evaluate(tmp_path, limit=1, score=False)
    result = command(
        "inspect",
        "score",
        log.location,
        "--scorer",
        scorer,
        "--overwrite",
        "--action",
        "append",
        cwd=tmp_path,
    )
    assert result.returncode == 0, result.stderr
    assert expected(read_eval_log(log.location).samples[0].scores[name].value)


@pytest.mark.slow
def test_inspect_score_finds_our_scorers_for_our_logs_alone(tmp_path):
    log = evaluate(tmp_path / "ours", limit=1, score=False)
    with ScriptedServer(lambda request: "No labels.") as judge:
        role = json.dumps({"model": "vllm/judge", "model_args": {"base_url": judge.url, "api_key": "unused"}})
        result = command(
            "inspect", "score", log.location, "--overwrite", "--model-role", f"judge={role}", cwd=tmp_path
        )
    assert result.returncode == 0 and len(judge.requests) == 1, result
    scores = read_eval_log(log.location).samples[0].scores
    assert (scores["exact_match"].value, scores["diagnosis"].value["solved"]) == ("C", 1)
    assert "because the judge failed" in str(command("inquiry", "report", "ours", cwd=tmp_path))

    (tmp_path / "theirs.py").write_text(
        "from inspect_ai import Task, task\n"
        "from inspect_ai.dataset import Sample\n"
        "from inspect_ai.scorer import accuracy, includes, scorer\n"
        "@scorer(metrics=[accuracy()])\n"
        "def exact_match():\n    return includes()\n"
        "@task\n"
        "def theirs():\n    return Task([Sample('x', target='x')], solver=[], scorer=exact_match())\n"
    )
    command("inspect", "eval", "theirs.py", "--model", "inquiry/ideal", "--no-score", cwd=tmp_path)
    (theirs,) = (tmp_path / "logs").iterdir()
    assert command("inspect", "score", str(theirs), "--overwrite", cwd=tmp_path).returncode == 0
    assert read_eval_log(theirs).samples[0].scores["exact_match"].value == "I"


@pytest.mark.slow
def test_sigkill_and_retry_lose_no_finished_episode(tmp_path):
    (tmp_path / "mine.txt").write_text("y = a*b\ny = c/d\ny = e - f\ny = g + h\n")
    (tmp_path / "mine.py").write_text(
        "from inquiry_eval import gil, hookimpl\n"
        "def mine(notebook, level=0):\n    assert level == 2\n    return gil(notebook)\n"
        "@hookimpl\ndef inquiry_guides():\n    return {'mine': mine}\n"
    )
    ideal, started, third, killed = as_learner(), [], threading.Event(), threading.Event()

    def script(request):
        if len(request["messages"]) == 1:
            started.append(request["messages"][0]["content"])
        if len(started) == 3 and not killed.is_set():
            third.set()
            killed.wait(120)
        return ideal(request)

    with ScriptedServer(script) as server:
        arguments = ["guide=mine", "plugin=mine.py", "level=2", "equations=mine.txt", "schedule=2"]
        line = [
            str(Path(sys.executable).with_name("inspect")),
            "eval",
            "inquiry_eval/inquiry",
            "--max-samples=1",
        ]
        line += [
            "--model=vllm/scripted",
            f"--model-base-url={server.url}",
            *(f"-T{one}" for one in arguments),
        ]
        with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
            reached = third.wait(120)
            time.sleep(1)  # Inspect hands a finished sample to its on-disk buffer in the background
            os.kill(process.pid, signal.SIGKILL)
        killed.set()
        assert reached
        (stale,) = (tmp_path / "logs").glob("*.eval")
        result = command("inspect", "eval-retry", stale, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (log,) = (log for log in logs_in(tmp_path / "logs") if log.status == "success")
    assert (len(log.samples), metrics(log)["accuracy"]) == (4, 1)
    assert [started.count(prompt) for prompt in dict.fromkeys(started)] == [1, 1, 2, 1]
