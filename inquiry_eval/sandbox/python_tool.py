"""The Python tool in an eval: chooses the sandbox, checks it, and runs code in it."""

import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import anyio
from inspect_ai.util import SandboxEnvironment, SandboxEnvironmentSpec, SandboxUnavailableError, sandbox

from inquiry_eval.errors import InquiryError
from inquiry_eval.sandbox import job
from inquiry_eval.sandbox.bubblewrap import HOW_TO_INSTALL, why_unusable
from inquiry_eval.sandbox.provider import Bubblewrap

COMPOSE_FILE = Path(__file__).with_name("docker") / "compose.yaml"
_SECONDS_TO_ANSWER = 20.0
_NOT_ISOLATED = (
    "Inspect's `local` sandbox is refused, as is any other that can read this machine's files: "
    f"a tool could read the hidden equation and your keys. {HOW_TO_INSTALL}"
)
_FINDS_LIBRARIES = """
from importlib.util import find_spec
missing = [name for name in ("scipy", "sympy") if not find_spec(name)]
print("missing: " + ", ".join(missing) if missing else "ready")
"""


def choose_sandbox(named: str | None) -> SandboxEnvironmentSpec | None:
    """Returns the sandbox for `Task(sandbox=)`, or None if none works here, since `--sandbox` may give one.

    Args:
        named: A provider, as `NAME` or `NAME:CONFIG_FILE`. With None, the first of bubblewrap and Docker
            that works.
    """
    if not named:
        if not why_unusable():
            return SandboxEnvironmentSpec("bubblewrap")
        return choose_sandbox("docker") if _docker_works() else None
    provider, _, config = named.partition(":")
    if provider == "local":
        raise InquiryError(_NOT_ISOLATED)
    if config:
        return SandboxEnvironmentSpec(provider, str(Path(config).resolve()))
    return SandboxEnvironmentSpec(provider, str(COMPOSE_FILE) if provider == "docker" else None)


def no_sandbox() -> InquiryError:
    """The error for a run that needs a sandbox and has none. It says why bubblewrap will not do."""
    return InquiryError(f"The Python tool needs a sandbox, and has none. {why_unusable() or HOW_TO_INSTALL}")


async def check_sandbox() -> None:
    """Raises `InquiryError` unless this sample's sandbox is isolated, and runs Python with the libraries."""
    try:
        environment = sandbox()
    except ProcessLookupError:
        raise no_sandbox() from None
    if _is_bubblewrap(environment):
        if problem := why_unusable():
            raise InquiryError(f"bubblewrap cannot be used: {problem}")
        return
    if await _reads_this_package(environment):
        raise InquiryError(_NOT_ISOLATED)
    try:
        text = await run_python(_FINDS_LIBRARIES, {})
    except InquiryError as error:
        text = str(error)
    if not text.endswith("ready"):
        raise InquiryError(
            "The sandbox cannot run the Python tool. Install python3 (3.10 or later), NumPy, SciPy and SymPy "
            f"in its image. It said: {text}"
        )


def refuse_local_sandbox() -> None:
    """Raises `InquiryError` if this sample's sandbox is Inspect's `local` one. Having none is fine."""
    try:
        environment = sandbox().as_type(SandboxEnvironment)  # type: ignore[type-abstract]
    except ProcessLookupError:
        return
    # Inspect does not export the class.
    if type(environment).__name__ == "LocalSandboxEnvironment":
        raise InquiryError(_NOT_ISOLATED)


async def run_python(code: str, data: Mapping[str, list[float | str]]) -> str:
    """Runs the learner's code in this sample's sandbox, and returns the text for the learner.

    Args:
        code: Python source. The value of a last bare expression is printed.
        data: Each variable's observed values. The code has them in `data`, as NumPy arrays.

    Raises:
        InquiryError: The sandbox failed, or stopped answering.
    """
    try:
        result = await sandbox().exec(
            job.command(),
            input=job.job(code, data, job.LIMITS),
            timeout=job.LIMITS.timeout,
            timeout_retry=False,
        )
    except (OSError, SandboxUnavailableError) as error:
        # That includes a timeout, since the runner stops the code long before ours. Inspect would hand these
        # errors to an agent as the tool's result.
        raise job.no_answer(error) from error
    except anyio.get_cancelled_exc_class():
        await _check_it_answers()
        raise
    return job.text_for_learner(result.returncode, result.stdout, result.stderr)


async def _check_it_answers() -> None:
    """After a time limit cut a call short, tells slow code, which is the learner's, from a silent sandbox."""
    try:
        with anyio.fail_after(_SECONDS_TO_ANSWER, shield=True):
            await sandbox().exec(["python3", "-c", ""], concurrency=False)
    except (OSError, SandboxUnavailableError) as error:
        raise job.no_answer(error) from error


def _is_bubblewrap(environment: SandboxEnvironment) -> bool:
    try:
        environment.as_type(Bubblewrap)
    except TypeError:
        return False
    return True


async def _reads_this_package(environment: SandboxEnvironment) -> bool:
    try:
        await environment.read_file(str(Path(__file__).with_name("__init__.py")))
    except (FileNotFoundError, PermissionError):
        return False
    return True


@cache
def _docker_works() -> bool:
    try:
        for question in (["compose", "version"], ["info"]):
            subprocess.run(["docker", *question], capture_output=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return False
    return True
