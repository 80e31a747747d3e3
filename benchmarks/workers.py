"""A study on two workers, against one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

STUDY = "models: [inquiry/ideal]\nguides: [gil, gil_step, gil_strategy, gil_reasoning]\n"


def _seconds(workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(STUDY)
        command = [sys.executable, "-m", "inquiry_eval.cli", "study", "run", "study.yaml"]
        start = time.perf_counter()
        subprocess.run([*command, "--workers", str(workers)], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start


def measure() -> dict[str, float]:
    one, two = _seconds(1), _seconds(2)
    return {"one_worker_s": one, "two_workers_s": two, "times_faster": one / two}
