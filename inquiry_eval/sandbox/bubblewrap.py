"""Runs a command under bubblewrap, which needs no daemon and no root."""

import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache

from inquiry_eval.errors import InquiryError
from inquiry_eval.sandbox import WORKING_FOLDER, job
from inquiry_eval.sandbox.mounts import mounts

HOW_TO_INSTALL = (
    "Install bubblewrap 0.7 or later (on Linux: `apt install bubblewrap` or `dnf install bubblewrap`), "
    "or Docker, or name another Inspect sandbox with -T sandbox=NAME."
)
_OTHER_WAYS = "Or install Docker, or name another Inspect sandbox with -T sandbox=NAME."
# What bwrap says when it is installed and cannot work, and what the user can do about it.
_ADVICE = (
    (
        r"Unknown option",
        "It is too old, as on Ubuntu 22.04. Put version 0.7 or later on the PATH, for example with "
        "`conda install -c conda-forge bubblewrap`.",
    ),
    (
        r"setting up [ug]id map|RTM_NEW",
        "The system blocks its user namespaces, as AppArmor does on Ubuntu 24.04. Have an administrator give "
        "bwrap an AppArmor profile with the rule `userns,`: see docs/python.md.",
    ),
    (
        r"namespace|Can't mount proc|Failed to make / slave",
        "The system blocks its user namespaces, as a container usually does. Run outside the container, or "
        "have an administrator allow them (the sysctl user.max_user_namespaces).",
    ),
)
_IMPORTS = "import numpy, scipy.optimize, sympy\nprint('ready')"


def bwrap_command(
    command: Sequence[str],
    *,
    files: Mapping[str, str] | None = None,
    cwd: str = WORKING_FOLDER,
    env: Mapping[str, str] | None = None,
) -> list[str]:
    """The command line that runs `command` in a fresh sandbox, whose only program is `python3`.

    Args:
        command: The program and its arguments.
        files: Further files to show, read-only: each path in the sandbox, with its path on this machine.
        cwd: The folder in which it starts.
        env: Further environment variables. It inherits none.
    """
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise InquiryError(f"The Python tool needs a sandbox, and bwrap is not installed. {HOW_TO_INSTALL}")
    line = [bwrap, "--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--clearenv"]
    # Otherwise the first process would be bwrap, whose environment is the user's and can be read in /proc.
    line += ["--as-pid-1"]
    line += ["--proc", "/proc", "--dev", "/dev"]
    line += ["--size", str(job.LIMITS.disk_mb * 2**20), "--tmpfs", "/tmp", "--dir", WORKING_FOLDER]
    line += mounts()
    for inside, outside in (files or {}).items():
        line += ["--ro-bind", outside, inside]
    for folder in ("/proc", "/dev", "/"):
        line += ["--remount-ro", folder]
    basics = {"PATH": "/sandbox", "HOME": WORKING_FOLDER, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    for name, value in {**basics, **(env or {})}.items():
        line += ["--setenv", name, value]
    return [*line, "--chdir", cwd, "--", *command]


def run_here(code: str, data: Mapping[str, list[float | str]]) -> str:
    """Runs the learner's code outside an eval, and returns the text for the learner.

    Args:
        code: Python source. The value of a last bare expression is printed.
        data: Each variable's observed values. The code has them in `data`, as NumPy arrays.
    """
    try:
        result = subprocess.run(
            bwrap_command(job.command()),
            input=job.job(code, data, job.LIMITS),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=job.LIMITS.timeout,
        )
    except subprocess.TimeoutExpired as error:
        raise job.no_answer(error) from None  # that error's message is the whole command line
    return job.text_for_learner(result.returncode, result.stdout, result.stderr)


@cache
def why_unusable() -> str:
    """Why bubblewrap cannot run the Python tool on this machine and what to do about it, or "" if it can."""
    if shutil.which("bwrap") is None:
        return f"bwrap is not installed. {HOW_TO_INSTALL}"
    try:
        said = run_here(_IMPORTS, {})
    except InquiryError as error:
        said = str(error)
    if said.endswith("ready"):
        return ""
    advice = next((advice for pattern, advice in _ADVICE if re.search(pattern, said)), "It fails.")
    return f"bwrap is installed. {advice} {_OTHER_WAYS} The error was: {said}"
