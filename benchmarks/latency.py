"""Wall time against a slow server, as a multiple of calls × latency ÷ connections."""

from benchmarks.harness import exchanges, run, server

LATENCY, CONNECTIONS = 1.0, 20


def measure() -> dict[str, float]:
    calls = sum(map(len, exchanges("ideal")))
    with server("ideal", LATENCY) as url:
        _, wall, _ = run(
            "inquiry_eval/gil", model="vllm/scripted", model_base_url=url, max_connections=CONNECTIONS
        )
    least = calls * LATENCY / CONNECTIONS
    return {"calls": calls, "wall_s": wall, "least_s": least, "ratio": wall / least}
