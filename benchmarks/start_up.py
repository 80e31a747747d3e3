"""The time that our entry point adds to Inspect's own import, and the time to build each set."""

import subprocess
import sys
from statistics import median

from inquiry_eval.datasets.built_in import SETS

_TIMED = "import time; {before}; start = time.perf_counter(); {timed}; print(time.perf_counter() - start)"


def _seconds(before: str, timed: str, rounds: int) -> float:
    command = [sys.executable, "-c", _TIMED.format(before=before, timed=timed)]
    return median(float(subprocess.check_output(command)) for _ in range(rounds))


def measure() -> dict[str, float]:
    sets = [
        _seconds(
            "import inquiry_eval.inspect_ext.building.assembly",
            f"inquiry_eval.inspect_ext.building.assembly.build_task('gil', dict(equations='{name}'))",
            1,
        )
        for name in SETS
    ]
    return {
        "inspect_alone_s": _seconds("pass", "import inspect_ai", 5),
        "entry_point_s": _seconds("import inspect_ai", "import inquiry_eval.inspect_ext.entry_point", 5),
        "slowest_set_s": max(sets),
    }
