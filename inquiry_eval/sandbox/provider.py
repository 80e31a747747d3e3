"""bubblewrap as an Inspect sandbox, for `--sandbox bubblewrap`. Every eval loads it, so it imports little."""

import errno
import posixpath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, overload

from inspect_ai.util import (
    ExecResult,
    SandboxEnvironment,
    SandboxEnvironmentConfigType,
    SandboxUserUnsupportedError,
    sandboxenv,
    subprocess,
)

from inquiry_eval.sandbox import WORKING_FOLDER


@sandboxenv(name="bubblewrap")
class Bubblewrap(SandboxEnvironment):
    """Each command gets a fresh sandbox. It can read what `write_file` wrote; what it writes is dropped."""

    def __init__(self) -> None:
        super().__init__()
        self._folder = TemporaryDirectory(prefix="bubblewrap-")
        self._files: dict[str, str] = {}

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        return {"default": cls()}

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        for environment in environments.values():
            environment.as_type(cls)._folder.cleanup()

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        from inquiry_eval.sandbox.bubblewrap import bwrap_command

        _refuse_another(user)
        line = bwrap_command(cmd, files=self._files, cwd=_absolute(cwd or "."), env=env)
        return await subprocess(line, input=input or None, timeout=timeout, concurrency=concurrency)

    async def write_file(self, file: str, contents: str | bytes, *, user: str | None = None) -> None:
        _refuse_another(user)
        # The name on this machine is ours, so that no path can lead out of the folder.
        stored = self._files.setdefault(_absolute(file), f"{self._folder.name}/{len(self._files)}")
        Path(stored).write_bytes(contents.encode() if isinstance(contents, str) else contents)

    @overload
    async def read_file(self, file: str, text: Literal[True] = True, *, user: str | None = None) -> str: ...

    @overload
    async def read_file(self, file: str, text: Literal[False], *, user: str | None = None) -> bytes: ...

    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> str | bytes:
        _refuse_another(user)
        if _absolute(file) not in self._files:
            raise FileNotFoundError(errno.ENOENT, "No such file was written to the sandbox", file)
        contents = Path(self._files[_absolute(file)]).read_bytes()
        return contents.decode() if text else contents


def _absolute(path: str) -> str:
    return posixpath.normpath(posixpath.join(WORKING_FOLDER, path))


def _refuse_another(user: str | None) -> None:
    if user is not None:
        raise SandboxUserUnsupportedError("The bubblewrap sandbox cannot switch users.")
