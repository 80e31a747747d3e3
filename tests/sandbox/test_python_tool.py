"""The tool inside an eval. Docker is a script that stands in for it: no test needs an engine."""

import shutil

import anyio
import inspect_ai
import pytest
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver
from inspect_ai.util import (
    ExecResult,
    SandboxTimeoutError,
    SandboxUnavailableError,
    parse_compose_yaml,
    sandbox,
    sandboxenv,
)
from playing import evaluate, saying
from serving import assert_not_scored, ours_and_react

from inquiry_eval import InquiryError
from inquiry_eval.sandbox import python_tool
from inquiry_eval.sandbox.bubblewrap import why_unusable
from inquiry_eval.sandbox.provider import Bubblewrap
from inquiry_eval.sandbox.python_tool import (
    COMPOSE_FILE,
    check_sandbox,
    choose_sandbox,
    no_sandbox,
    refuse_local_sandbox,
    run_python,
)

needs_bwrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Empties the PATH, and gives a way to put a program with a fixed exit status on it."""

    def program(name, status, says=""):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{says}' >&2\nexit {status}")
        (tmp_path / name).chmod(0o755)

    def forget():
        why_unusable.cache_clear()
        python_tool._docker_works.cache_clear()

    monkeypatch.setenv("PATH", str(tmp_path))
    forget()
    yield program
    forget()


def in_a_sample(folder, work, provider, check=check_sandbox):
    """The result of `work()` after the check, or the message of the error."""

    @solver
    def checked():
        async def solve(state, generate):
            await check()
            state.metadata["result"] = await work()
            return state

        return solve

    task = Task([Sample("go")], solver=checked())
    (log,) = inspect_ai.eval(task, model=None, sandbox=provider, log_dir=str(folder), display="none")
    return log.error.message if log.error else log.samples[0].metadata["result"]


def test_a_named_sandbox(tmp_path):
    assert choose_sandbox("docker").config == str(COMPOSE_FILE)
    assert choose_sandbox("k8s").config is None
    assert choose_sandbox(f"docker:{tmp_path}/mine.yaml").config == f"{tmp_path}/mine.yaml"
    with pytest.raises(InquiryError, match="`local` sandbox is refused"):
        choose_sandbox("local")


@pytest.mark.parametrize(("docker_status", "chosen"), [(0, "docker"), (1, None)])
def test_docker_is_chosen_if_it_works_and_bubblewrap_does_not(install, docker_status, chosen):
    install("bwrap", 1)
    install("docker", docker_status)
    assert getattr(choose_sandbox(None), "type", None) == chosen


@pytest.mark.parametrize(
    ("says", "advice"),
    [
        ("bwrap: Unknown option --size", "too old"),
        ("bwrap: setting up uid map: Permission denied", "AppArmor profile"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "AppArmor profile"),
        ("bwrap: Creating new namespace failed: Operation not permitted", "container"),
    ],
)
def test_a_bubblewrap_that_is_old_or_blocked_is_named_with_its_remedy(install, says, advice):
    install("bwrap", 1, says)
    message = str(no_sandbox())
    assert advice in message and says in message and "apt install" not in message


@ours_and_react
@pytest.mark.parametrize(
    "failure",
    [
        SandboxTimeoutError("", reason="no_response"),
        SandboxUnavailableError("gone"),
        ExecResult(False, 137, "", ""),
    ],
    ids=["silent", "unavailable", "killed"],
)
def test_a_sandbox_that_stops_answering_is_never_a_wrong_answer(tmp_path, monkeypatch, solver, failure):
    async def fails(*arguments, **options):
        if isinstance(failure, Exception):
            raise failure
        return failure

    monkeypatch.setattr(python_tool, "why_unusable", lambda: "")
    monkeypatch.setattr(Bubblewrap, "exec", fails)
    model = saying(("python", {"code": "1"}), ("finish", {"equation": "D = A"}))
    arguments = {"python": True, "protocol": "tools"}
    assert_not_scored(evaluate(tmp_path, "il", model, arguments, limit=1, solver=solver), "The sandbox")


@pytest.mark.slow
@ours_and_react
@pytest.mark.parametrize("is_silent", [True, False], ids=["silent", "slow code"])
def test_a_time_limit_is_the_learners_only_if_the_sandbox_answers(tmp_path, monkeypatch, solver, is_silent):
    jobs = []

    async def hangs(self, cmd, input=None, *arguments, **options):
        jobs.extend(filter(None, [input]))
        if input or (jobs and is_silent):
            await anyio.sleep(60)
        return ExecResult(True, 0, "", "")

    monkeypatch.setattr(python_tool, "why_unusable", lambda: "")
    monkeypatch.setattr(python_tool, "_SECONDS_TO_ANSWER", 0.1)
    monkeypatch.setattr(Bubblewrap, "exec", hangs)
    model, arguments = saying(("python", {"code": "1"})), {"python": True, "protocol": "tools"}
    log = evaluate(tmp_path, "il", model, arguments, limit=1, solver=solver, time_limit=3)
    if is_silent:
        assert_not_scored(log, "stopped answering")
    else:
        assert log.samples[0].scores["exact_match"].metadata["limit"] == "time"


def test_inspect_reads_the_compose_file_and_it_has_no_network():
    service = parse_compose_yaml(str(COMPOSE_FILE)).services["default"]
    assert service.network_mode == "none" and not service.volumes


@needs_bwrap
@pytest.mark.slow
def test_code_and_files_under_bubblewrap(tmp_path):
    async def work():
        await sandbox().write_file("in/a.txt", "é")
        printed = await sandbox().exec(["python3", "-c", "print(open('a.txt').read())"], cwd="in")
        total = await run_python("print(data['A'].sum())", {"A": [1.0, 2.0]})
        return [printed.stdout, await sandbox().read_file("in/a.txt"), total]

    assert in_a_sample(tmp_path, work, "bubblewrap") == ["é\n", "é", "3.0"]
    assert choose_sandbox(None).type == "bubblewrap"


@sandboxenv(name="without_python")
class WithoutPython(Bubblewrap):
    async def exec(self, *arguments, **options):
        return ExecResult(False, 127, "", "python3: not found")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "message"),
    [
        (None, "has none. bwrap is not installed. Install bubblewrap"),
        ("bubblewrap", "bwrap is not installed. Install bubblewrap"),
        ("local", "`local` sandbox is refused"),
        ("without_python", "NumPy, SciPy and SymPy in its image"),
    ],
)
def test_an_unfit_sandbox_is_refused(install, tmp_path, monkeypatch, provider, message):
    if provider == "without_python":
        monkeypatch.setattr(python_tool, "_is_bubblewrap", lambda environment: False)
    assert message in in_a_sample(tmp_path / "logs", None, provider)


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "refused"), [(None, False), ("bubblewrap", False), ("local", True)])
def test_a_users_own_tools_may_have_any_sandbox_but_local(tmp_path, provider, refused):
    async def check():
        refuse_local_sandbox()

    async def work():
        return "allowed"

    result = in_a_sample(tmp_path, work, provider, check)
    assert ("`local` sandbox is refused" if refused else "allowed") in result
