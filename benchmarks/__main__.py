"""Runs the benchmarks: python -m benchmarks [NAME ...] [--model vllm/NAME]"""

import os
from importlib import import_module

import click

# For each benchmark, the range that each of its figures should lie in.
TARGETS: dict[str, dict[str, tuple[float, float]]] = {
    "overhead": {"ratio": (0, 1.25)},
    "grading": {"times_faster": (20, float("inf")), "slowest_ms": (0, 100)},
    "scoring": {"slowest_style_ms": (0, 20)},
    "latency": {"ratio": (0, 1.15)},
    "reuse": {"extending_share": (1, 1)},
    "real_model": {"wasted_share": (0, 0.05)},
    "scale": {"time_ratio": (0, 11), "peak_gb": (0, 1)},
    "workers": {"times_faster": (1.6, float("inf"))},
    "start_up": {"entry_point_s": (0, 0.15), "slowest_set_s": (0, 2)},
    "report_size": {"seconds": (0, 60), "peak_megabytes": (0, 2000)},
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--model", help="For real_model: a vllm/ model at VLLM_BASE_URL.")
def main(names: tuple[str, ...], model: str | None) -> None:
    os.environ["INSPECT_DISPLAY"] = "none"
    missed = False
    for name in names or TARGETS:
        if name == "real_model" and not model:
            click.echo(f"{name}: not run; give --model")
            continue
        figures = import_module(f"benchmarks.{name}").measure(*[model] * (name == "real_model"))
        click.echo(name)
        for figure, value in figures.items():
            verdict = ""
            if figure in TARGETS[name]:
                low, high = TARGETS[name][figure]
                met = low <= value <= high
                verdict = (
                    f"  {'meets' if met else 'MISSES'} {f'at least {low}' if low else f'at most {high}'}"
                )
                missed |= not met
            click.echo(f"  {figure:<28}{value:>10.4g}{verdict}")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
