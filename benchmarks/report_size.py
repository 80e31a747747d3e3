"""A report on the paper's grid, 189 logs of 174 episodes, against only reading the logs' summaries.

`ratio` is like for like: each runs in one fresh process, imports included. `command_ratio` is for `inquiry
report` as users run it, which reads logs in up to four processes.
Two real runs of a reference learner are copied under other headers. Making them takes a few minutes; to skip
that, give a folder of logs to copy: python benchmarks/report_size.py [LOGS]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import psutil
from inspect_ai import eval as inspect_eval
from inspect_ai.log import read_eval_log, write_eval_log

from inquiry_eval.guides.built_in import PAPER_GUIDES

MODELS = (
    "Llama-3.1-8B-Instruct",
    "Vicuna-13B",
    "Qwen2.5-14B-Instruct",
    "gemma-2-27b-it",
    "Qwen2.5-32B-Instruct",
    "Llama-3.3-70B-Instruct",
    "GPT-4o",
)
SHOTS = (0, 1, 3)

READ_SUMMARIES = """
import sys
from inspect_ai.log import list_eval_logs, read_eval_log_sample_summaries
for log in list_eval_logs(sys.argv[1]):
    read_eval_log_sample_summaries(log)
"""
WRITE_REPORT = """
import pathlib, sys
from inquiry_eval.report.stats.baselines import pair_up
from inquiry_eval.report.render.output import write_report
from inquiry_eval.report.data.results import read_results
results = read_results(sys.argv[1])
write_report(results, pathlib.Path(sys.argv[2]), pair_up(results.conditions))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        tasks = ["inquiry_eval/gil", "inquiry_eval/il"]
        inspect_eval(tasks, "inquiry/systematic", task_args={"noise": 0.3}, log_dir=folder, display="none")
        return measure_with(Path(folder))


def measure_with(originals: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        logs, out = Path(folder, "logs"), Path(folder, "report")
        fill_grid(sorted(originals.glob("*.eval")), logs)
        reading = cost_of("-c", READ_SUMMARIES, logs)
        reporting = cost_of("-c", WRITE_REPORT, logs, out)
        command = cost_of("-m", "inquiry_eval.cli", "report", logs, "--out", out)
        return {
            "logs": len(list(logs.iterdir())),
            "summaries_seconds": reading.seconds,
            "report_seconds": reporting.seconds,
            "ratio": reporting.seconds / reading.seconds,
            "cpu_ratio": reporting.cpu_seconds / reading.cpu_seconds,
            "command_seconds": command.seconds,
            "command_ratio": command.seconds / reading.seconds,
            "cores": os.cpu_count() or 1,
            "peak_megabytes": command.megabytes,
            "page_megabytes": (out / "index.html").stat().st_size / 2**20,
        }


def cost_of(*arguments: str | Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=sys.stderr)
    peak = peak_memory(psutil.Process(process.pid))
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    own_peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 2**10)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(peak, own_peak) / 2**20)


def peak_memory(process: psutil.Process) -> int:
    """Of a process and its workers together, until it ends."""
    peak = 0
    while process.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)])
            )
        time.sleep(0.2)
    return peak


def fill_grid(originals: list[Path], folder: Path) -> None:
    folder.mkdir(parents=True)
    headers = [read_eval_log(original, header_only=True) for original in originals]
    for number, (model, guide, shots) in enumerate(product(MODELS, PAPER_GUIDES, SHOTS)):
        source = number % len(originals)
        header = headers[source].model_copy(deep=True)
        header.eval.model, header.eval.task_id = f"copy/{model}", f"copy{number}"
        provenance = (header.eval.metadata or {})["inquiry"]
        provenance |= {"guide": guide, "fingerprint": f"{guide}-{shots}"}
        provenance["settings"] |= {"shots": shots, "noise": 0.0}
        copy = folder / f"2030-01-01T00-00-00_copy_{number}.eval"
        shutil.copy(originals[source], copy)
        write_eval_log(header, copy, header_only=True)


if __name__ == "__main__":
    print(json.dumps(measure_with(Path(sys.argv[1])) if sys.argv[1:] else measure(), indent=2))
