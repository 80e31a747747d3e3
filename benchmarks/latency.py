"""Wall time against a slow server, as a multiple of calls × latency ÷ connections."""

from benchmarks.harness import exchanges, in_fresh_process, run, server

LATENCY, CONNECTIONS = 1.0, 20


def _seconds(url: str, max_samples: int | None) -> float:
    options = {"max_connections": CONNECTIONS, "max_samples": max_samples}
    return run("inquiry_eval/gil", model="vllm/scripted", model_base_url=url, **options)[1]


def measure() -> dict[str, float]:
    calls = sum(map(len, exchanges("ideal")))
    with server("ideal", LATENCY) as url:
        usual, crowded = (in_fresh_process(_seconds, url, samples) for samples in (None, 2 * CONNECTIONS))
    least = calls * LATENCY / CONNECTIONS
    return {
        "calls": calls,
        "least_s": least,
        "ratio": usual / least,
        "ratio_with_more_samples": crowded / least,
    }
