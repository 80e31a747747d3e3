"""One call of the Python tool, as a command with its input. It is the same under every provider."""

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
TIMED_OUT = "The code was stopped: it hit the time limit."
_KILLED = (-9, 137)


def command() -> list[str]:
    """What the sandbox runs."""
    return ["python3", "-c", Path(__file__).with_name("runner.py").read_text(encoding="utf-8")]


def job(code: str, data: Mapping[str, list[float]], limits: Limits) -> str:
    """What the command reads from its input."""
    code = code.replace("\r\n", "\n")
    if code.lstrip("\n").startswith((" ", "\t")):
        # As from `python( print(1) )`, or a block that is indented as a whole.
        code = textwrap.dedent(code).lstrip(" \t")
    return json.dumps({"code": code, "data": dict(data), "limits": asdict(limits)})


def text_for_learner(status: int, stdout: str, stderr: str) -> str:
    """The command's result. A sandbox that fails is an error of the run, and never the learner's."""
    if status in _KILLED:
        return "The code was stopped. It may have hit the memory limit."
    if status != 0:
        raise InquiryError(f"The sandbox could not run Python (status {status}): {stderr.strip()[-500:]}")
    return stdout
