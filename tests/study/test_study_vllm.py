import json
import os
import shlex
import sys
from itertools import groupby
from pathlib import Path

import jinja2
import psutil
import pytest

from inquiry_eval.study.running.crashes import cause_of_death
from inquiry_eval.study.running.vllm_server import ServerFailure, serve_command
from inquiry_eval.study.spec.models import ModelSpec

HERE = Path(__file__).parent
SMALL = "guides: [ao, aot]\nvariables: 3\ncount: 1\nbudget: 1\n"


@pytest.fixture
def events(bench, monkeypatch):
    """Puts a fake `vllm` on the path. Returns a function that lists what has happened to its servers."""
    program, file = bench.root / "bin" / "vllm", bench.root / "events"
    program.parent.mkdir()
    command = shlex.join(["env", f"PYTHONPATH={HERE.parent}", sys.executable, str(HERE / "fake_vllm.py")])
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    file.touch()
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("FAKE_VLLM_EVENTS", str(file))
    return lambda: [json.loads(line) for line in file.read_text().splitlines()]


@pytest.mark.slow
def test_each_server_serves_all_its_cells_on_loopback_and_stops_before_the_next(bench, events):
    models = """
models:
  - {model: vllm/one, args: {max_model_len: 99, device: [2, 3], enforce_eager: true}}
  - vllm/too-big
  - vllm/two
  - {model: vllm/two, label: hot, temperature: 1}
"""
    bench.write(SMALL + models)
    output = bench.run(status=1)
    assert "Failed: 2 cells. vLLM stopped: torch.OutOfMemoryError: CUDA out of memory." in output
    assert len(bench.finished()) == 6
    history = events()
    assert [what for what, _ in groupby((one["model"], one["event"]) for one in history)] == [
        (model, event) for model in ("one", "two") for event in ("start", "call", "stop")
    ]
    first = history[0]
    assert " ".join(first["flags"][:-1]) == (
        "--tensor-parallel-size 2 --max-model-len 99 --enforce-eager --host 127.0.0.1 --port"
    )
    assert first["devices"] == "2,3"
    assert first["key"] not in "".join(header.model_dump_json() for header in bench.headers())

    bench.run("--model", "vllm/one", "--model", "vllm/two")
    assert events() == history, "a finished study starts no server"


@pytest.mark.slow
def test_a_server_and_its_children_do_not_outlive_a_killed_study(bench, events):
    bench.write(SMALL + "models: vllm/hangs")
    study = bench.start()
    bench.wait_for(lambda: len(events()) > 1)
    processes = psutil.Process(study.pid).children(recursive=True)
    assert set(events()[0]["pids"]) < {process.pid for process in processes}
    study.kill()
    bench.wait_until_gone(processes)


@pytest.mark.slow
def test_a_server_that_dies_fails_its_cells_and_says_why(bench, events):
    bench.write(SMALL + "models: vllm/crashes")
    assert "Failed: 2 cells. vLLM stopped: EngineDeadError" in bench.run(status=1)
    assert not bench.finished()


@pytest.mark.usefixtures("no_workers")
def test_one_model_at_two_addresses_reaches_both_and_starts_no_server(bench, events, server):
    with type(server)() as other:
        models = [
            {"model": "vllm/m", "label": str(place), "base_url": one.url}
            for place, one in enumerate((server, other))
        ]
        bench.write(json.dumps({"models": models, "guides": "ao", "count": 2, "budget": 1}))
        bench.run("--limit", "1")
        bench.run()
    assert (server.episodes_begun(), other.episodes_begun(), events()) == (2, 2, [])


ENGINE = "\x1b[1;36m(EngineCore_DP0 pid=12)\x1b[0;0m ERROR 01-09 10:22:03 [core.py:866] "
WORKER = "(Worker_TP1 pid=13) ERROR 01-09 10:22:01 [multiproc_executor.py:852] "
FRONT = "(APIServer pid=11) "
TRACE = ["Traceback (most recent call last):", '  File "core.py", line 1, in run', "    raise error"]
SEE_ABOVE = "RuntimeError: Engine core initialization failed. See root cause above. Failed core proc(s): {}"
NO_ROOM = "ValueError: To serve one request, 16 GiB of KV cache is needed."


def traceback(prefix, *ending):
    return [prefix + line for line in (*TRACE, *ending)]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (
            [
                *traceback(
                    "ERROR 01-09 10:21:00 [plugins.py:9] ", "ImportError: a plugin that is not needed"
                ),
                *traceback(ENGINE, NO_ROOM),
                "[rank0]:[W109 10:22:04 ProcessGroupNCCL.cpp:1524] Warning: the group was not destroyed",
                *traceback(FRONT, SEE_ABOVE),
                *traceback("", "BrokenPipeError: [Errno 32] Broken pipe"),
            ],
            NO_ROOM,
        ),
        (
            [
                *traceback(WORKER, "torch.OutOfMemoryError: CUDA out of memory."),
                *traceback(ENGINE, "Exception: WorkerProc failed. See stack trace for root cause."),
                *traceback(FRONT, SEE_ABOVE),
            ],
            "torch.OutOfMemoryError: CUDA out of memory.",
        ),
        (
            traceback(
                FRONT, "pydantic.ValidationError: 1 error", "  Value error, max_model_len is too large"
            ),
            "pydantic.ValidationError: 1 error Value error, max_model_len is too large",
        ),
        (
            [
                *traceback(FRONT, "OSError: You are trying to access a gated repo."),
                "Exception ignored in: <function Engine.__del__>",
                *traceback("", "AttributeError: no attribute 'core'"),
            ],
            "OSError: You are trying to access a gated repo.",
        ),
        (["usage: vllm [-h]", "vllm: error: unrecognized: --x"], "vllm: error: unrecognized: --x"),
        (traceback(FRONT, SEE_ABOVE), SEE_ABOVE),
        (["Killed", FRONT + "INFO 01-09 10:22:05 [launcher.py:1] Shutting down"], "Killed"),
        ([], "it gave no reason."),
    ],
    ids=["engine", "worker", "two lines", "shutdown", "flag", "no cause above", "no exception", "silence"],
)
def test_the_cause_of_a_failure_is_found_among_its_consequences(tmp_path, lines, cause):
    (tmp_path / "vllm.log").write_text("\n".join(lines))
    assert cause_of_death(tmp_path / "vllm.log") == cause


@pytest.mark.usefixtures("events")
@pytest.mark.parametrize(
    ("name", "args", "flags"),
    [
        ("base:tuned", {}, ["--enable-lora", "--max-lora-rank", "64"]),
        ("base:tuned", {"max_lora_rank": 128}, ["--enable-lora", "--max-lora-rank", "128"]),
        ("base", {"use_chat_template": True}, []),
    ],
)
def test_the_flags_are_those_that_inspect_would_give(bench, name, args, flags):
    (bench.root / "tuned").mkdir()
    (bench.root / "tuned" / "adapter_config.json").write_text('{"r": 48}')
    model = ModelSpec(model=f"vllm/{name}", args=args)
    assert serve_command(model, bench.root)[1:] == ["serve", "base", *flags]


@pytest.mark.usefixtures("events")
def test_a_base_model_gets_inspects_plain_template(bench):
    *_, flag, template = serve_command(
        ModelSpec(model="vllm/m", args={"use_chat_template": False}), bench.root
    )
    rendered = jinja2.Template(template).render(messages=[{"role": "user", "content": "a"}] * 2)
    assert (flag, rendered) == ("--chat-template", "user: a\nuser: a\n")


@pytest.mark.usefixtures("events")
def test_an_adapter_of_unknown_rank_is_named(bench):
    (bench.root / "empty").mkdir()
    with pytest.raises(ServerFailure, match=r"rank of empty\. Give max_lora_rank"):
        serve_command(ModelSpec(model="vllm/m:empty"), bench.root)
