"""Starts vLLM on loopback for one model, and stops it."""

import http.client
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.study.cells import Cell, file_name
from inquiry_eval.study.models import ModelSpec

_HOST = "127.0.0.1"
_START_SECONDS = 3600  # the first start downloads the weights
_NOT_FLAGS = (
    *("host", "timeout", "device", "devices", "configure_logging"),
    *("is_mistral", "retry_delay", "lazy_init", "client_timeout"),
)


class ServerFailure(InquiryError):
    pass


class VllmServer:
    """Inspect can start one too, but in each worker, on every interface, and for the life of the process."""

    def __init__(self, cell: Cell) -> None:
        self._model = model = cell.model
        self._key = secrets.token_urlsafe(24)
        self._output = cell.folder.parent / "vllm.log"
        with socket.socket() as probe:
            probe.bind((_HOST, 0))
            self._port = probe.getsockname()[1]
        environment = {"VLLM_HOST_IP": _HOST, **os.environ, "VLLM_API_KEY": self._key}
        place = f"{socket.gethostname()} {environment.get('CUDA_VISIBLE_DEVICES', '')}"
        if devices := _devices(model):
            environment["CUDA_VISIBLE_DEVICES"] = ",".join(devices)
        if ":" in model.name:
            environment["VLLM_ALLOW_RUNTIME_LORA_UPDATING"] = "True"
        guard = ["-P", "-m", "inquiry_eval.study.guard", str(cell.log_dir / f".{file_name(place)}.lock")]
        command = [sys.executable, *guard, *_command(model), "--host", _HOST, "--port", str(self._port)]
        with self._output.open("wb") as output:
            self._guard = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=cell.directory,
                env=environment,
                start_new_session=True,
            )

    def wait_until_ready(self, tick: Callable[[], None]) -> None:
        patience = self._model.args.get("timeout", _START_SECONDS)
        deadline = time.monotonic() + patience
        while not self._answers():
            self.raise_if_dead()
            if time.monotonic() > deadline:
                raise ServerFailure(
                    f"vLLM was not ready after {patience} s. Raise `timeout` in args, or see {self._output}."
                )
            tick()
            time.sleep(0.2)

    def serving(self, cell: Cell) -> Cell:
        url = f"http://{_HOST}:{self._port}/v1"
        return replace(cell, model=replace(cell.model, base_url=url, api_key=self._key, api_key_env=None))

    def raise_if_dead(self) -> None:
        if self._guard.poll() is not None:
            raise ServerFailure(f"vLLM stopped: {last_words(self._output.read_bytes())} See {self._output}.")

    def stop(self) -> None:
        assert self._guard.stdin
        self._guard.stdin.close()
        self._guard.wait()

    def _answers(self) -> bool:
        connection = http.client.HTTPConnection(_HOST, self._port, timeout=2)
        try:
            connection.request("GET", "/v1/models", headers={"Authorization": f"Bearer {self._key}"})
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()


def last_words(output: bytes) -> str:
    """The last line of a process's output."""
    lines = output[-10_000:].decode(errors="replace").strip().splitlines()
    return excerpt(lines[-1], 300) if lines else "it gave no reason."


def _command(model: ModelSpec) -> list[str]:
    search_path = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
    program = shutil.which("vllm", path=search_path)
    if program is None:
        raise ServerFailure(
            "vLLM is not installed. Install inquiry-eval[vllm], or give the model a base_url."
        )
    weights, _, adapter = model.name.partition("/")[2].partition(":")
    implied = {"enable_lora": bool(adapter) or None, "tensor_parallel_size": len(_devices(model)) or None}
    command = [os.path.abspath(program), "serve", weights]
    for name, value in (implied | model.args).items():
        if name in _NOT_FLAGS or value is None:
            continue
        first, dot, rest = name.partition(".")
        flag = first.replace("_", "-") + dot + rest
        if isinstance(value, bool):
            command.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            values = value if isinstance(value, list) else [value]
            command += [
                f"--{flag}",
                *(json.dumps(one) if isinstance(one, dict) else str(one) for one in values),
            ]
    return command


def _devices(model: ModelSpec) -> list[str]:
    devices = model.args.get("devices", model.args.get("device", []))
    return list(map(str, devices)) if isinstance(devices, list) else str(devices).split(",")
