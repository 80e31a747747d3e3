"""A study's wall time against a slow server, as a multiple of calls × latency ÷ connections."""

import json
import tempfile
import time
from pathlib import Path

from benchmarks.harness import exchanges, in_fresh_process, server

LATENCY, CONNECTIONS = 1.0, 20


def _seconds(url: str) -> float:
    """From reading the file to the closed log, with the start of the worker process."""
    from rich.console import Console

    from inquiry_eval.study.running.runner import run_study
    from inquiry_eval.study.spec.study_file import read_study

    model = {"model": "vllm/scripted", "base_url": url, "max_connections": CONNECTIONS}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "study.yaml")
        file.write_text(json.dumps({"models": [model], "guides": "gil"}))
        start = time.perf_counter()
        outcome = run_study(read_study(file), Path(folder, "logs"), 1, None, Console(quiet=True))
        seconds = time.perf_counter() - start
    if outcome.unfinished(outcome.cells):
        raise RuntimeError(outcome.errors)
    return seconds


def measure() -> dict[str, float]:
    calls = sum(map(len, exchanges("ideal")))
    least = calls * LATENCY / CONNECTIONS
    with server("ideal", LATENCY) as url:
        start = time.perf_counter()
        seconds = in_fresh_process(_seconds, url)
        with_imports = time.perf_counter() - start
    return {
        "calls": calls,
        "least_s": least,
        "ratio": seconds / least,
        "ratio_with_imports": with_imports / least,
    }
