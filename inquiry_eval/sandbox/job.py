"""Packs one call of the Python tool as a command and its input, and reads the result, for any provider."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from inquiry_eval.errors import InquiryError


@dataclass(frozen=True)
class Limits:
    """What one call may use. docs/python.md says what happens past each."""

    cpu_seconds: int = 20
    seconds: int = 120
    """By the clock. It is generous, so that a busy machine does not change what the learner is told."""
    memory_mb: int = 2048
    disk_mb: int = 64
    threads: int = 256
    characters: int = 4000

    @property
    def timeout(self) -> int:
        """When to give up on the runner itself, which should have stopped the code long before."""
        return self.seconds + 60


LIMITS = Limits()
# With -c, Python imports from the working folder, where an earlier call's code may have left a json.py.
_IGNORE_WORKING_FOLDER = "import sys; sys.path = [folder for folder in sys.path if folder]\n"


def command() -> list[str]:
    """The command that starts the runner. It holds the runner's source, so the sandbox needs no file."""
    source = Path(__file__).with_name("runner.py").read_text(encoding="utf-8")
    return ["python3", "-c", _IGNORE_WORKING_FOLDER + source]


def job(code: str, data: Mapping[str, list[float | str]], limits: Limits) -> str:
    """The JSON that the runner reads from its standard input."""
    code = code.replace("\r\n", "\n")
    if code.lstrip("\n").startswith((" ", "\t")):
        # As from `python( print(1) )`, or a block that is indented as a whole.
        code = textwrap.dedent(code).lstrip(" \t")
    return json.dumps({"code": code, "data": dict(data), "limits": asdict(limits)})


def text_for_learner(status: int, stdout: str, stderr: str) -> str:
    """Returns what the runner printed. Raises `InquiryError` if the sandbox, and not the code, failed.

    Whatever the code does, the runner prints something and succeeds.
    """
    if status != 0 or not stdout:
        raise InquiryError(f"The sandbox could not run Python (status {status}): {stderr.strip()[-500:]}")
    return stdout


def no_answer(error: Exception) -> InquiryError:
    """The error for a sandbox that stopped answering, which is never the learner's failure."""
    return InquiryError(
        f"The sandbox stopped answering ({type(error).__name__}). The episode has no score. Check that the "
        "sandbox is running, and run the episode again with inspect eval-retry."
    )
