"""Runs the benchmarks: python -m benchmarks [NAME ...] [--model vllm/NAME]"""

import os
from importlib import import_module

import click

from benchmarks.harness import in_fresh_process

# For each benchmark, the range that each of its figures should lie in.
TARGETS: dict[str, dict[str, tuple[float, float]]] = {
    "overhead": {"gil_text_ratio": (0, 1.15), "il_text_ratio": (0, 1.15), "gil_tools_ratio": (0, 1.1)},
    "training": {"slowest_steps_a_second": (500, float("inf"))},
    "grading": {"times_faster": (20, float("inf")), "slowest_ms": (0, 100)},
    "scoring": {"slowest_style_ms": (0, 20)},
    "latency": {"ratio": (0, 1.10)},
    "serving": {"paced_p95_ms": (0, 200), "flat_out_p95_ms": (0, 200)},
    "reuse": {"extending_share": (1, 1)},
    "real_model": {"wasted_share": (0, 0.05)},
    "scale": {"time_ratio": (0, 11), "peak_gb": (0, 1)},
    "workers": {"times_faster": (1.6, float("inf"))},
    "start_up": {"entry_point_s": (0, 0.15), "slowest_set_s": (0, 2)},
    "horizon": {
        **{f"least_coverage_slips_{slips}": (0.92, 1) for slips in (0, 0.2, 0.3)},
        **{f"most_coverage_slips_{slips}": (0, 0.98) for slips in (0, 0.2, 0.3)},
        **{f"episodes_ratio_slope_{slope}": (0, 0.5) for slope in (1, 2, 4)},
    },
    "significance": dict.fromkeys(("core", "three", "two_horizons", "best_of_nine_horizons"), (0, 0.06)),
    "cohorts": {
        "min_coverage": (0.92, 1),
        "max_false_findings": (0, 0.06),
        "max_false_findings_against_a_model": (0, 0.06),
        "min_horizon_coverage": (0.92, 1),
    },
    "ladder": {
        f"{name}_{figure}": (0, most)
        for name in ("ladder", "ladder_functions")
        for figure, most in {"draw_s": 10, "slowest_ms": 100}.items()
    },
    "regimes": {
        **{f"ideal_{level}": (0.95, 1) for level in (1, 2, 4, 8, 16, 32)},
        **{f"passive_{level}": (0, 0.05) for level in (4, 8, 16, 32)},
        **{f"{kind}_slowest_ms": (0, 100) for kind in ("plain", "off_by_one", "disguised", "irrational")},
    },
    "report_size": {"ratio": (0, 1.5), "peak_megabytes": (0, 2000)},
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--model", help="For real_model: a vllm/ model at VLLM_BASE_URL.")
def main(names: tuple[str, ...], model: str | None) -> None:
    os.environ["INSPECT_DISPLAY"] = "log"  # under "none", Inspect still lays out a panel that nobody sees
    missed = False
    for name in names or TARGETS:
        if name == "real_model" and not model:
            click.echo(f"{name}: not run; give --model")
            continue
        measure = import_module(f"benchmarks.{name}").measure
        # A child's peak memory starts at its parent's, so no benchmark may run in the others' parent.
        figures = in_fresh_process(measure, *([model] if name == "real_model" else []))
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
