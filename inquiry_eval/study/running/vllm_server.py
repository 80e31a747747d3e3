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
from inquiry_eval.study.running.crashes import cause_of_death
from inquiry_eval.study.spec.cells import Cell, file_name
from inquiry_eval.study.spec.models import ModelSpec

_HOST = "127.0.0.1"
_START_SECONDS = 3600  # the first start downloads the weights
# Model arguments that Inspect or the study acts on, and that `vllm serve` does not take.
_NOT_FLAGS = (
    *("host", "timeout", "device", "devices", "configure_logging"),
    *("is_mistral", "retry_delay", "lazy_init", "client_timeout", "use_chat_template"),
)
_LORA_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)  # vLLM takes no other max_lora_rank
# The format that Inspect gives a model under use_chat_template=false.
_PLAIN_TEMPLATE = "{% for turn in messages %}{{ turn.role }}: {{ turn.content }}\n{% endfor %}"


class ServerFailure(InquiryError):
    """The server could not be started, or has stopped."""


class VllmServer:
    """A `vllm serve` process for a cell's model, which all the workers share.

    Inspect can start one too, but would do so in each worker, on every interface, and never stop it.
    """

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
        lock_file = cell.log_dir / f".{file_name(place)}.lock"  # one server at a time on these GPUs
        guard = ["-P", "-m", "inquiry_eval.study.running.vllm_guard", str(lock_file)]
        serve = serve_command(model, cell.directory)
        command = [sys.executable, *guard, *serve, "--host", _HOST, "--port", str(self._port)]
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
            tick()
            if time.monotonic() > deadline:
                raise ServerFailure(
                    f"vLLM was not ready after {patience} s. Raise `timeout` in args, or see {self._output}."
                )
            time.sleep(0.2)

    def serving(self, cell: Cell) -> Cell:
        """Returns the cell, with its model at this server's address."""
        return replace(cell, model=cell.model.at(f"http://{_HOST}:{self._port}/v1", self._key))

    def raise_if_dead(self) -> None:
        if self._guard.poll() is not None:
            raise ServerFailure(f"vLLM stopped: {cause_of_death(self._output)} See {self._output}.")

    def close(self) -> None:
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


def serve_command(model: ModelSpec, directory: Path) -> list[str]:
    """Returns the `vllm serve` command for a model, with its `args` as flags."""
    search_path = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
    program = shutil.which("vllm", path=search_path)
    if program is None:
        raise ServerFailure(
            "vLLM is not installed. Install inquiry-eval[vllm], or give the model a base_url."
        )
    weights, _, adapter = model.name.partition("/")[2].partition(":")
    # As Inspect would set them, had it started the server.
    implied: dict[str, object] = {"tensor_parallel_size": len(_devices(model)) or None}
    if adapter:
        implied["enable_lora"] = True
        implied["max_lora_rank"] = model.args.get("max_lora_rank") or _lora_rank(adapter, directory)
    flags = implied | model.args
    if model.args.get("use_chat_template") is False:
        flags["chat_template"] = _PLAIN_TEMPLATE
    command = [os.path.abspath(program), "serve", weights]
    for name, value in flags.items():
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


def _lora_rank(adapter: str, directory: Path) -> int:
    """Returns the least `max_lora_rank` that fits an adapter, which is a folder or is on the Hub."""
    from huggingface_hub import hf_hub_download

    config = directory / adapter / "adapter_config.json"
    repository, _, revision = adapter.partition("@")
    try:
        if not config.parent.exists():
            config = Path(hf_hub_download(repository, config.name, revision=revision or None))
        rank = json.loads(config.read_text(encoding="utf-8"))["r"]
        return min(allowed for allowed in _LORA_RANKS if allowed >= rank)
    except Exception as error:
        cause = excerpt(f"{type(error).__name__}: {error}", 200)
        raise ServerFailure(
            f"Cannot tell the rank of {adapter}. Give max_lora_rank in args. {cause}"
        ) from None


def _devices(model: ModelSpec) -> list[str]:
    devices = model.args.get("devices", model.args.get("device", []))
    return list(map(str, devices)) if isinstance(devices, list) else str(devices).split(",")
