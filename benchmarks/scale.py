"""Ten times the episodes, against the usual 174."""

import resource
import sys

from benchmarks.harness import in_fresh_process, run


def _time_and_memory(epochs: int) -> tuple[float, float]:
    _, wall, _ = run("inquiry_eval/gil", model="inquiry/ideal", epochs=epochs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return wall, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def measure() -> dict[str, float]:
    (usual, usual_peak), (tenfold, peak) = (in_fresh_process(_time_and_memory, epochs) for epochs in (1, 10))
    return {
        "usual_s": usual,
        "tenfold_s": tenfold,
        "time_ratio": tenfold / usual,
        "usual_peak_gb": usual_peak,
        "peak_gb": peak,
    }
